import type { RunDriver } from '@bx/agent';
import type { Waiter, Waiters } from '@bx/governance';
import type { Wakeups } from '@bx/runtime';
import type { CellDispatcher } from '@bx/sessions';

/** The call, the run and the cell that waited for an answer. */
export class WaitingWork implements Waiters {
  constructor(
    private readonly wakeups: Wakeups,
    private readonly driver: RunDriver,
    private readonly dispatcher: CellDispatcher,
  ) {}

  resume(tenant: string, { callId, runId, sessionId }: Waiter): Promise<void> {
    this.wakeups.wake(callId);
    if (runId) this.driver.start(tenant, runId);
    return this.dispatcher.attendTo(tenant, sessionId);
  }
}
