import { AsyncLocalStorage } from 'node:async_hooks';
import { isJsonObject, type Json, parseJson, scalarText } from '@bx/contract';
import { type Invocation, type Operation, UpstreamError } from '@bx/plugin';
import type { FetchLike } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import type { HttpResponse, Upstream } from '../http/upstream.js';
import { forSdk } from './exact-result.js';

/** Statuses with which a server turns down a version of the protocol, or a session. */
export const PROTOCOL_REFUSALS = [400, 404, 405];

/** Whose requests the SDK is making, and the failure behind whatever it then throws. */
export interface Exchange {
  effect: Operation['effect'];
  invocation: Invocation;
  failure?: unknown;
  hasCalled?: boolean;
}

export const exchanges = new AsyncLocalStorage<Exchange>();

/** Sends the SDK's requests as any other: with the host's credentials, in turn, and bounded. */
export function guardedFetch(connector: string, upstream: Pick<Upstream, 'send'>): FetchLike {
  return async (url, { method = 'GET', headers, body } = {}) => {
    const exchange = exchanges.getStore();
    // The SDK opens a stream for the server's own messages, which we have no use for.
    if (!exchange || method === 'GET') return new Response(null, { status: 405 });

    const text = typeof body === 'string' ? body : undefined;
    const { id, method: asked } = JSON.parse(text ?? '{}') as { id?: Json; method?: string };
    const isCall = asked === 'tools/call';
    if (isCall && exchange.hasCalled) throw new Error('the SDK tried to send a call again');
    exchange.hasCalled ||= isCall;

    try {
      exchange.failure = undefined;
      const request = {
        method,
        url: new URL(url),
        headers: Object.fromEntries(new Headers(headers)),
        body: text,
        effect: isCall ? exchange.effect : 'read',
        findEnd: () => answerFinder(id),
      };
      const response = await upstream.send(request, exchange.invocation);
      return id === undefined
        ? new Response(null, { status: 202 })
        : toAnswer(connector, response, id);
    } catch (error) {
      exchange.failure = error;
      const { status = 0, body: refusal = '' } = error instanceof UpstreamError ? error.facts : {};
      if (!PROTOCOL_REFUSALS.includes(status)) throw error;
      return new Response(scalarText(refusal), { status });
    }
  };
}

function toAnswer(connector: string, { body, headers }: HttpResponse, id: Json): Response {
  const messages: Json[] = [];
  if (typeof body === 'string') eventReader((message) => messages.push(message))(body);
  else messages.push(...[body].flat());

  const answer = messages.find((message) => answers(message, id));
  if (!answer) {
    const message = `The ${connector} server ended its response without an answer`;
    throw new UpstreamError(message, { mayHaveActed: true });
  }
  const session = headers['mcp-session-id']?.toString();
  return Response.json(forSdk(answer), { headers: session ? { 'mcp-session-id': session } : {} });
}

function answerFinder(id: Json | undefined): (chunk: Uint8Array) => boolean {
  const decoder = new TextDecoder();
  let isFound = false;
  const feed = eventReader((message) => (isFound ||= answers(message, id)));
  return (chunk) => {
    feed(decoder.decode(chunk, { stream: true }));
    return isFound;
  };
}

function eventReader(onMessage: (message: Json) => unknown): (text: string) => void {
  const parser = createParser({
    onEvent({ data }) {
      try {
        onMessage(parseJson(data));
      } catch {
        // An event without a message only keeps the stream alive.
      }
    },
  });
  return (text) => parser.feed(text);
}

function answers(message: Json, id: Json | undefined): boolean {
  return isJsonObject(message) && message.id === id && !('method' in message);
}
