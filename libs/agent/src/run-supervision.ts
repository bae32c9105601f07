import { BxError } from '@bx/contract';
import { runLeases } from '@bx/journal';
import { Batches, type Database, type Wakeups } from '@bx/runtime';
import { handedOver } from './run-state.js';

export function cancelled(): BxError {
  return new BxError('cancelled', 'The run was cancelled.');
}

/** The topic on which a run's driver hears of a cancel; the run's own id wakes on every event. */
export function cancelTopic(runId: string): string {
  return `cancel-${runId}`;
}

/** Keeps the leases of the runs that this process drives, with one query for many. */
export class RunSupervisor {
  private readonly renewals: Batches<runLeases.Holder, runLeases.Standing | undefined>;

  constructor(
    db: Database,
    private readonly wakeups: Wakeups,
  ) {
    this.renewals = new Batches(async (tenant, leases) => {
      const held = await runLeases.renew(db.tenant(tenant), leases);
      const byLease = new Map(held.map((standing) => [standing.leaseId, standing]));
      return leases.map(({ leaseId }) => byLease.get(leaseId));
    });
  }

  /** Aborts when the lease is lost or the run is cancelled. */
  supervise(tenant: string, lease: runLeases.Holder, stop: AbortController): void {
    const look = async (): Promise<void> => {
      // While Postgres is down the run's next write fails by itself.
      const held = await this.renewals.add(tenant, lease).catch(() => ({ cancelRequested: false }));
      if (!held) stop.abort(handedOver());
      else if (held.cancelRequested) stop.abort(cancelled());
    };
    void this.wakeups.until(cancelTopic(lease.runId), stop.signal, look, () => false);
  }
}
