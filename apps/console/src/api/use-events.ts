import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect, useEffectEvent } from 'react';
import { StreamTurns } from './stream-turns.js';

const RECONNECT_MS = 10_000;

/** Over HTTP/1.1 all of a browser's tabs share six connections, and requests need some of them. */
const turns = new StreamTurns(2, 3000);

/**
 * Listens to a stream while `id` is set and the tab is in view. After a long outage or a wait for
 * its turn, the stream starts again from its beginning, so `onEvent` must bear repeats.
 */
export function useEvents<Event>(
  id: string | undefined,
  open: (id: string, signal: AbortSignal) => AsyncIterable<Event>,
  onEvent: (event: Event) => void,
): void {
  const isInView = useDocumentVisibility() === 'visible';
  const listen = useEffectEvent(async (streamId: string, signal: AbortSignal) => {
    for await (const event of open(streamId, signal)) onEvent(event);
  });

  useEffect(() => {
    if (!id || !isInView) return;
    const stop = new AbortController();
    let timer: number | undefined;
    // The page also polls, and that request is the one that reports an outage.
    const connect = (): void =>
      void turns
        .follow((turn) => listen(id, turn), stop.signal)
        .catch((error: { code?: string }) => {
          if (error.code?.endsWith('_unavailable'))
            timer = window.setTimeout(connect, RECONNECT_MS);
        });

    connect();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [id, isInView]);
}
