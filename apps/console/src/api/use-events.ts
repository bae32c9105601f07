import { useEffect, useEffectEvent } from 'react';

const RECONNECT_MS = 10_000;

/**
 * Listens to a stream while `id` is set. The client resumes through short outages. After a long
 * one the stream starts again from its beginning, so `onEvent` must bear repeats.
 */
export function useEvents<Event>(
  id: string | undefined,
  open: (id: string, signal: AbortSignal) => AsyncIterable<Event>,
  onEvent: (event: Event) => void,
): void {
  const listen = useEffectEvent(async (streamId: string, signal: AbortSignal) => {
    for await (const event of open(streamId, signal)) onEvent(event);
  });

  useEffect(() => {
    if (!id) return;
    const stop = new AbortController();
    let timer: number | undefined;
    // The page also polls, and that request is the one that reports an outage.
    const connect = (): void =>
      void listen(id, stop.signal).catch((error: { code?: string }) => {
        if (error.code?.endsWith('_unavailable')) timer = window.setTimeout(connect, RECONNECT_MS);
      });

    connect();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [id]);
}
