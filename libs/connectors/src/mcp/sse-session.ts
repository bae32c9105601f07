import { BxError, isJsonObject, isJsonText, type Json, parseJson } from '@bx/contract';
import { type Invocation, NotSentError, UpstreamError } from '@bx/plugin';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { HttpRequest, HttpResponse, OpenStream, Upstream } from '../http/upstream.js';

const IDLE_MS = 5 * 60_000;

/**
 * The transport of 2024: requests are posted to an address that an event stream names, and their
 * answers come on that stream. To the SDK it looks like a session of Streamable HTTP.
 */
export class SseSession {
  private readonly endpoint = Promise.withResolvers<URL>();
  private readonly waiting = new Map<Json, PromiseWithResolvers<Json>>();
  private readonly idle = setTimeout(() => this.closeIfIdle(), IDLE_MS).unref();
  private stream?: OpenStream;
  private hasEnded = false;

  constructor(
    private readonly name: string,
    private readonly url: URL,
    private readonly upstream: Upstream,
  ) {}

  async open(invocation: Invocation): Promise<void> {
    await this.upstream.listen(this.url, invocation, (stream) => {
      void this.receive((this.stream = stream));
      return this.endpoint.promise;
    });
  }

  async send(request: HttpRequest, invocation: Invocation): Promise<HttpResponse> {
    if (this.hasEnded) {
      // As a server says that it has forgotten a session, so that a new one is opened.
      const message = `The ${this.name} server has closed its event stream`;
      throw new UpstreamError(message, { status: 404, mayHaveActed: false });
    }
    this.idle.refresh();
    const { id } = JSON.parse(String(request.body)) as { id?: Json };
    const headers = { 'content-type': 'application/json' };
    const posted = { ...request, url: await this.endpoint.promise, headers };
    if (id === undefined)
      return this.upstream.send({ ...posted, answer: () => Promise.resolve(null) }, invocation);

    const pending = Promise.withResolvers<Json>();
    // The stream may end while the request is still being posted.
    pending.promise.catch(() => undefined);
    this.waiting.set(id, pending);
    const answer = (signal: AbortSignal): Promise<Json> => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => pending.reject(signal.reason));
      return pending.promise;
    };
    try {
      const response = await this.upstream.send({ ...posted, answer }, invocation);
      return { ...response, headers: { 'mcp-session-id': 'sse' } };
    } finally {
      this.waiting.delete(id);
    }
  }

  private async receive({ chunks, maxBytes, tooLarge }: OpenStream): Promise<void> {
    const decoder = new TextDecoder();
    let unread = 0;
    const parser = createParser({
      onEvent: (event) => {
        unread = 0;
        this.handle(event);
      },
      onComment: () => (unread = 0),
    });
    let failure: unknown = new UpstreamError(`The ${this.name} server closed its event stream`, {
      mayHaveActed: true,
    });
    try {
      for await (const chunk of chunks) {
        if ((unread += chunk.length) > maxBytes) throw tooLarge();
        parser.feed(decoder.decode(chunk, { stream: true }));
      }
    } catch (error) {
      if (error instanceof BxError) failure = error;
    }
    this.hasEnded = true;
    clearTimeout(this.idle);
    for (const { reject } of [this.endpoint, ...this.waiting.values()]) reject(failure);
  }

  private handle({ event, data }: EventSourceMessage): void {
    if (event === 'endpoint') {
      const endpoint = URL.parse(data, this.url.href);
      if (endpoint?.origin === this.url.origin) return this.endpoint.resolve(endpoint);
      throw new NotSentError(
        'upstream_error',
        `The ${this.name} server wants its messages, and so its credentials, sent to another host`,
      );
    }
    const message = isJsonText(data) ? parseJson(data) : null;
    if (!isJsonObject(message) || 'method' in message) return;
    this.waiting.get(message.id ?? null)?.resolve(this.stream?.secrets.hide(message, data) ?? null);
  }

  private closeIfIdle(): void {
    if (this.waiting.size > 0) return void this.idle.refresh();
    this.hasEnded = true;
    this.stream?.close();
  }
}
