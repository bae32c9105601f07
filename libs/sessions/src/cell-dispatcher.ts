import { emptyResult, type Failure, statusOfOutcome } from '@bx/api';
import { BxError } from '@bx/errors';
import type { Platform } from '@bx/platform';
import { CellQueue, type RedisLink, type Wakeups } from '@bx/queue';
import { cells, workers } from '@bx/store';

/** A cell that is still open after this long may have lost its job. */
const RESEND_AFTER_MS = 1000;
/** How long queued cells wait for Redis or a worker to come back. */
const OUTAGE_PATIENCE_MS = 10_000;
const WORKER_CHECK_MS = 1000;

const CANCELLED = { code: 'cancelled', message: 'The cell was cancelled before it ran.' };
const WORKER_LOST = {
  code: 'worker_lost',
  message:
    "The cell's worker stopped. The session's variables are gone, and the audit log shows which calls the cell had made.",
};

/** Gets queued cells to workers. Postgres says what is unfinished; Redis only wakes a worker. */
export class CellDispatcher {
  private readonly queue: CellQueue;
  private workersSeenAt = -Infinity;
  private outageSince: number | undefined;

  constructor(
    private readonly platform: Platform,
    private readonly redis: RedisLink,
    private readonly wakeups: Wakeups,
  ) {
    this.queue = new CellQueue(redis);
  }

  /** Refuses new work at once if nothing could run it. */
  async assertReady(): Promise<void> {
    this.redis.assertUp();
    if (performance.now() - this.workersSeenAt < WORKER_CHECK_MS) return;
    if ((await workers.listLive(this.platform.db.shared)).length === 0) {
      throw new BxError('worker_unavailable', 'No worker is running. Start `bx serve worker`.');
    }
    this.workersSeenAt = performance.now();
  }

  async send(tenant: string, sessionId: string, ownerId: string | null): Promise<void> {
    // The cell is already stored, so if this fails the sweep sends it again or fails it.
    await this.queue.send({ tenant, sessionId }, ownerId).catch(() => undefined);
  }

  /** Ends the session's cancelled cells that have not started, and tells its worker of the rest. */
  async stopRequested(tenant: string, sessionId: string): Promise<void> {
    this.wakeups.wake(sessionId);
    for (const cell of await cells.listOpen(this.platform.db.tenant(tenant), sessionId)) {
      if (cell.mustStop && cell.status === 'queued') await this.abandon(tenant, cell, CANCELLED);
    }
  }

  /** Sees to it that every open cell ends, whatever was lost on the way. */
  async sweep(): Promise<void> {
    const outage = await this.currentOutage();
    const gaveUp = outage && performance.now() - (this.outageSince ?? 0) > OUTAGE_PATIENCE_MS;

    for (const tenant of this.platform.config.tenants.keys()) {
      const resend = new Map<string, string | null>();
      for (const cell of await cells.listOpen(this.platform.db.tenant(tenant))) {
        const isQueued = cell.status === 'queued';
        if (cell.orphaned) await this.abandon(tenant, cell, WORKER_LOST);
        else if (isQueued && cell.mustStop) await this.abandon(tenant, cell, CANCELLED);
        else if (isQueued && gaveUp) await this.abandon(tenant, cell, outage);
        else if (cell.ageMs > RESEND_AFTER_MS) resend.set(cell.sessionId, cell.ownerId);
      }
      for (const [sessionId, ownerId] of outage ? [] : resend) {
        await this.queue.send({ tenant, sessionId }, ownerId, `resend-${sessionId}`);
      }
    }
  }

  private async currentOutage(): Promise<Failure | undefined> {
    try {
      await this.redis.ping();
      await this.assertReady();
      return (this.outageSince = undefined);
    } catch (error) {
      if (!(error instanceof BxError) || error.code === 'database_unavailable') throw error;
      this.outageSince ??= performance.now();
      return { code: error.code, message: error.message };
    }
  }

  private async abandon(tenant: string, cell: cells.CellRow, error: Failure): Promise<void> {
    const status = statusOfOutcome(error);
    const ended = await cells.end(
      this.platform.db.tenant(tenant),
      cell,
      status,
      emptyResult(error),
    );
    if (!ended) return;
    this.wakeups.wake(cell.id);
    await this.platform.audit.append(
      { ...cell, tenant, cellId: cell.id },
      {
        kind: 'cell.finished',
        outcome: status,
        detail: { code: error.code },
        payload: { code: cell.code, error },
      },
    );
  }
}
