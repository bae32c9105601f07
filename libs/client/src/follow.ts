import { withDeadline } from '../../contract/src/basics.js';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { pause, pauseAfter } from './retry.js';
import type { Transport } from './transport.js';

const DEFAULT_RECONNECTS = 5;

/** The server says something every 15 s, so a longer silence is a connection that has died. */
const MAX_SILENCE_MS = 45_000;

export interface FollowOptions {
  /** Ends the stream, without an error. */
  signal?: AbortSignal;
  /** How many reconnections in a row may fail. */
  reconnects?: number;
}

/** A stream's events up to its last, each once, reconnecting wherever it breaks. */
export async function* follow<Event extends { type: string }>(
  transport: Transport,
  path: string,
  lastType: Event['type'],
  { signal, reconnects = DEFAULT_RECONNECTS }: FollowOptions = {},
): AsyncGenerator<Event> {
  let lastId: string | undefined;
  let failures = 0;

  while (!signal?.aborted) {
    try {
      const headers = lastId ? { 'last-event-id': lastId } : undefined;
      const response = await transport.send('GET', path, { headers, signal, retries: 0 });
      for await (const messages of batchesOf(transport, response)) {
        // A sign of life counts too: a run may wait for days, through many proxies' restarts.
        failures = 0;
        for (const { id, data } of messages) {
          const event = transport.parse<Event>(data);
          lastId = id ?? lastId;
          yield event;
          if (event.type === lastType) return;
        }
      }
    } catch (error) {
      if (signal?.aborted) return;
      const ms = failures < reconnects ? pauseAfter(error, failures++) : undefined;
      if (ms === undefined) throw error;
      await pause(ms, signal);
    }
  }
}

/** The messages that each read completes; none for a keep-alive. It ends only by throwing. */
async function* batchesOf(
  transport: Transport,
  response: Response,
): AsyncGenerator<EventSourceMessage[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const messages: EventSourceMessage[] = [];
  let isAlive = false;
  const parser = createParser({
    onEvent: (message) => messages.push(message),
    onComment: () => (isAlive = true),
  });
  const silence = (): Error => new Error('the event stream fell silent');

  try {
    for (;;) {
      const read = reader && (await withDeadline(reader.read(), MAX_SILENCE_MS, silence));
      if (!read || read.done) throw new Error('the event stream ended early');
      parser.feed(read.value);
      if (isAlive || messages.length > 0) yield messages.splice(0);
      isAlive = false;
    }
  } catch (cause) {
    throw transport.unreachable(cause);
  } finally {
    await reader?.cancel().catch(() => undefined);
  }
}
