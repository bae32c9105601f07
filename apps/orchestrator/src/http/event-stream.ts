import { once } from 'node:events';
import { BxError } from '@bx/contract';
import type { FastifyReply } from 'fastify';
import type { AuthenticatedRequest } from './auth.guard.js';

/** Proxies drop a connection that stays silent, as one does while a model thinks. */
const KEEP_ALIVE_MS = 5000;

export const EVENT_ID = /^[0-9]{0,12}$/;

export function lastSeenOf(lastEventId: string): number {
  if (EVENT_ID.test(lastEventId)) return Number(lastEventId);
  throw new BxError('invalid_request', 'Last-Event-ID must be the id of an earlier event.');
}

export async function sendEvents(
  reply: FastifyReply,
  events: AsyncIterable<{ seq: number; body: { type: string } }>,
  signal: AbortSignal,
): Promise<void> {
  const { raw } = reply.hijack();
  raw.writeHead(200, {
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
    'x-content-type-options': 'nosniff',
  });
  raw.flushHeaders();
  // A stream can stay open for days, and must not outlast its reader's access.
  const { hasLostAccess } = reply.request as AuthenticatedRequest;
  const keepAlive = setInterval(() => {
    raw.write(': alive\n\n');
    void hasLostAccess?.().then((isLost) => isLost && raw.destroy());
  }, KEEP_ALIVE_MS);

  try {
    for await (const { seq, body } of events) {
      if (await hasLostAccess?.()) return void raw.destroy();
      const frame = `id: ${seq}\nevent: ${body.type}\ndata: ${JSON.stringify(body)}\n\n`;
      if (!raw.write(frame)) await once(raw, 'drain', { signal });
    }
    raw.end();
  } catch {
    // The status is already sent. The client reconnects, and that request reports the cause.
    raw.destroy();
  } finally {
    clearInterval(keepAlive);
  }
}
