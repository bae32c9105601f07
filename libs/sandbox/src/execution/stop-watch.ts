import { cellClaims } from '@bx/journal';
import { type Database, Lookups, type Wakeups } from '@bx/runtime';

export interface StopWatch {
  signal: AbortSignal;
  wasCancelled: () => boolean;
  close: () => void;
}

/** Tells when a running cell is cancelled, its session ends, or another worker has taken it. */
export class StopWatcher {
  private readonly attempts: Lookups<cellClaims.OpenAttempt>;

  constructor(
    db: Database,
    private readonly wakeups: Wakeups,
  ) {
    this.attempts = new Lookups(db, cellClaims.findOpenAttempts);
  }

  watch(tenant: string, cell: cellClaims.ClaimedCell): StopWatch {
    const stop = new AbortController();
    const watch = this.wakeups.watch(cell.sessionId, { mayBeLong: true });
    let watching = true;
    let cancelled = cell.mustStop;

    const look = async (): Promise<void> => {
      const latest = await this.attempts.find(tenant, cell.id);
      const isOurs = latest?.attempt === cell.attempt;
      cancelled ||= isOurs && latest.mustStop;
      if (cancelled || !isOurs) stop.abort();
    };
    const keepLooking = async (): Promise<void> => {
      for (await watch.changed(); watching; await watch.changed()) {
        // While Postgres is down the cell runs on; its own limits still bound it.
        await look().catch(() => undefined);
      }
    };
    void keepLooking();

    return {
      signal: stop.signal,
      wasCancelled: () => cancelled,
      close: () => {
        watching = false;
        watch.close();
      },
    };
  }
}
