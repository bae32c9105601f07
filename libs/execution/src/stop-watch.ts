import type { Platform } from '@bx/platform';
import type { Wakeups } from '@bx/queue';
import { type cellClaims, cells } from '@bx/store';

/** Aborts when a running cell is cancelled, its session ends, or it is given up for lost. */
export function watchForStop(
  { db }: Platform,
  wakeups: Wakeups,
  tenant: string,
  cell: cellClaims.ClaimedCell,
): { signal: AbortSignal; close: () => void } {
  const stop = new AbortController();
  const watch = wakeups.watch(cell.sessionId);
  let watching = true;

  async function look(): Promise<void> {
    for (await watch.changed(); watching; await watch.changed()) {
      // While Postgres is down the cell runs on; its own limits still bound it.
      const open = await cells.listOpen(db.tenant(tenant), cell.sessionId).catch(() => undefined);
      if (open && !open.some(({ id, mustStop }) => id === cell.id && !mustStop)) stop.abort();
    }
  }
  void look();

  return {
    signal: stop.signal,
    close: () => {
      watching = false;
      watch.close();
    },
  };
}
