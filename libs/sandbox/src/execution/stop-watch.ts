import { type cellClaims, cells } from '@bx/journal';
import type { Sql, Wakeups } from '@bx/runtime';

export interface StopWatch {
  signal: AbortSignal;
  wasCancelled: () => boolean;
  close: () => void;
}

/** Aborts when a running cell is cancelled, its session ends, or another worker has taken it. */
export function watchForStop(sql: Sql, wakeups: Wakeups, cell: cellClaims.ClaimedCell): StopWatch {
  const stop = new AbortController();
  const watch = wakeups.watch(cell.sessionId, { mayBeLong: true });
  let watching = true;
  let cancelled = cell.mustStop;

  async function look(): Promise<void> {
    for (await watch.changed(); watching; await watch.changed()) {
      // While Postgres is down the cell runs on; its own limits still bound it.
      const open = await cells.listOpen(sql, cell.sessionId).catch(() => undefined);
      const ours = open?.find(({ id, attempts }) => id === cell.id && attempts === cell.attempt);
      cancelled ||= !!ours?.mustStop;
      if (cancelled || (open && !ours)) stop.abort();
    }
  }
  void look();

  return {
    signal: stop.signal,
    wasCancelled: () => cancelled,
    close: () => {
      watching = false;
      watch.close();
    },
  };
}
