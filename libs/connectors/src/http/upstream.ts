import type { ConnectorConfig } from '@bx/config';
import { BxError, rootMessageOf } from '@bx/errors';
import { type Json, parseJson } from '@bx/json';
import { Agent, type Dispatcher, request } from 'undici';
import { type Invocation, UpstreamError } from '../connector.js';
import { credentialHeaders } from './credentials.js';

const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;
const CONNECT_TIMEOUT_MS = 5000;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const MIN_SCRUBBED_CHARS = 8;

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  body: Json;
  isJson: boolean;
  /** Some systems name the next page, or count the rows, here. */
  headers: Dispatcher.ResponseData['headers'];
}

/** Sends requests to one business system. Redirects are never followed. */
export class Upstream {
  private readonly agent = new Agent({ connect: { timeout: CONNECT_TIMEOUT_MS } });

  constructor(
    private readonly name: string,
    private readonly config: ConnectorConfig,
  ) {}

  async send(outgoing: HttpRequest, invocation: Invocation): Promise<HttpResponse> {
    const credentials = await credentialHeaders(this.config.auth, invocation);
    const { response, text } = await this.exchange(outgoing, credentials, invocation.signal);
    const { statusCode: status, headers } = response;
    const scrubbed = withoutSecrets(text, credentials);
    const json = tryParse(scrubbed);

    if (status >= 300) {
      const message = `The ${this.name} system answered HTTP ${status}`;
      throw new UpstreamError(message, {
        status,
        body: json ?? scrubbed,
        mayHaveActed: status >= 500 || status < 400,
      });
    }
    if (json === undefined && String(headers['content-type']).includes('json')) {
      const message = `The ${this.name} system answered with JSON that cannot be read`;
      throw new UpstreamError(message, { status, mayHaveActed: true });
    }
    return { body: json === undefined ? scrubbed : json, isJson: json !== undefined, headers };
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async exchange(
    { method, url, headers, body }: HttpRequest,
    credentials: Record<string, string>,
    cancelled?: AbortSignal,
  ): Promise<{ response: Dispatcher.ResponseData; text: string }> {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), this.config.timeoutMs);
    try {
      const response = await request(url, {
        method,
        body,
        headers: { accept: 'application/json', ...headers, ...credentials },
        dispatcher: this.agent,
        signal: AbortSignal.any([timeout.signal, ...(cancelled ? [cancelled] : [])]),
      });
      return { response, text: await this.readText(response) };
    } catch (error) {
      if (error instanceof BxError) throw error;
      if (cancelled?.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
      const problem = timeout.signal.aborted
        ? `did not answer within ${this.config.timeoutMs / 1000} s`
        : `is unavailable: ${rootMessageOf(error)}`;
      const mayHaveActed = !NEVER_CONNECTED.test((error as NodeJS.ErrnoException).code ?? '');
      throw new UpstreamError(`The ${this.name} system ${problem}`, { mayHaveActed });
    } finally {
      clearTimeout(timer);
    }
  }

  private async readText({ body, headers }: Dispatcher.ResponseData): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > MAX_RESPONSE_BYTES) {
        throw new BxError('too_large', `The ${this.name} system sent over 32 MB in one response.`);
      }
      chunks.push(chunk);
    }
    const charset = /charset="?([\w-]+)/i.exec(String(headers['content-type']))?.[1] ?? 'utf-8';
    try {
      return new TextDecoder(charset, { fatal: true }).decode(Buffer.concat(chunks));
    } catch {
      const message = `The ${this.name} system answered with data that is not ${charset} text`;
      throw new UpstreamError(message, { mayHaveActed: true });
    }
  }
}

/** An empty body is null; anything else that is not JSON is undefined. */
function tryParse(text: string): Json | undefined {
  try {
    return text.trim() ? parseJson(text) : null;
  } catch {
    return undefined;
  }
}

/** Some systems echo the request's headers, above all in errors. */
function withoutSecrets(text: string, credentials: Record<string, string>): string {
  return Object.values(credentials)
    .map((value) => value.replace(/^Bearer /, ''))
    .filter((secret) => secret.length >= MIN_SCRUBBED_CHARS)
    .reduce((result, secret) => result.replaceAll(secret, '[credential]'), text);
}
