import { BxError } from '@bx/errors';
import type { Wakeups } from '@bx/queue';
import { runs, type Sql } from '@bx/store';
import { handedOver } from './run-state.js';

export function cancelled(): BxError {
  return new BxError('cancelled', 'The run was cancelled.');
}

/** The topic on which a run's driver hears of a cancel; the run's own id wakes on every event. */
export function cancelTopic(runId: string): string {
  return `cancel-${runId}`;
}

/** Keeps a run's lease, and aborts when the lease is lost or the run is cancelled. */
export function superviseRun(
  sql: Sql,
  wakeups: Wakeups,
  lease: runs.Lease,
  stop: AbortController,
): void {
  const look = async (): Promise<void> => {
    // While Postgres is down the run's next write fails by itself.
    const held = await runs.renew(sql, lease).catch(() => ({ cancelRequested: false }));
    if (!held) stop.abort(handedOver());
    else if (held.cancelRequested) stop.abort(cancelled());
  };
  void wakeups.until(cancelTopic(lease.runId), stop.signal, look, () => false);
}
