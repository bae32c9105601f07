import { hash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { type Received, serve } from '../http-server.js';

/** What the stand-in says next. It is scripted, and no measure of any real model. */
export interface Line {
  text: string;
  code?: string;
}

export interface Speech extends Line {
  callId: string;
  thought: string;
  /** Covers the thought, and all of the request that led to it. */
  signature: string;
  usage: { input: number; cached: number; output: number };
}

export interface Refusal {
  status: number;
  body: object;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Body = any;

/** One provider's wire format, and the requests that its documentation says it refuses. */
export interface Protocol {
  /** The system prompt with the tools, then each message, without any cache marks. */
  piecesOf(body: Body): unknown[];
  refuse(request: Received, body: Body): Refusal | undefined;
  tooLong: Refusal;
  /** Whether the request may be served from the cache. */
  caches(body: Body): boolean;
  speak(response: ServerResponse, speech: Speech): void;
}

export function signatureOver(pieces: unknown[], thought: string) {
  return hash('sha256', JSON.stringify([pieces, thought]), 'base64');
}

export function sendEvents(response: ServerResponse, events: Body[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    response.write(
      `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
  }
}

/** Every reply has reasoning, and no request is answered that the provider would refuse. */
export async function startStrictServer(protocol: Protocol) {
  const state = {
    script: [] as Line[],
    capacityChars: Infinity,
    /** Each answered request, as its pieces in JSON. */
    answered: [] as string[][],
    refusals: [] as Refusal[],
  };

  const { url, requests } = await serve((request, response) => {
    const body = JSON.parse(request.body);
    const pieces = protocol.piecesOf(body);
    const texts = pieces.map((piece) => JSON.stringify(piece));
    const isTooLong = texts.slice(1).join('').length > state.capacityChars;
    const refusal = protocol.refuse(request, body) ?? (isTooLong ? protocol.tooLong : undefined);
    if (refusal) {
      state.refusals.push(refusal);
      response.statusCode = refusal.status;
      return refusal.body;
    }

    const tokens = (some: string[]) => Math.ceil(some.join('').length / 4);
    const last = state.answered.at(-1) ?? [];
    const isHit = protocol.caches(body) && last.every((text, place) => text === texts[place]);
    const number = state.answered.push(texts);
    const thought = `Thought ${number}.`;
    protocol.speak(response, {
      ...(state.script.shift() ?? { text: 'The script has ended.' }),
      callId: `call_${number}`,
      thought,
      signature: signatureOver(pieces, thought),
      usage: { input: tokens(texts), cached: isHit ? tokens(last) : 0, output: 50 },
    });
    response.end();
  });
  return Object.assign(state, { url, requests });
}

export type StrictServer = Awaited<ReturnType<typeof startStrictServer>>;
