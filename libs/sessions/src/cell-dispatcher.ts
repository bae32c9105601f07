import { emptyResult } from '@bx/api';
import { BxError } from '@bx/errors';
import type { Platform } from '@bx/platform';
import { CellQueue } from '@bx/queue';
import { cells, isOutage, keys, workers } from '@bx/store';

/** A cell that is still open after this long may have lost its job. */
const RESEND_AFTER_MS = 1000;
/** A session with no worker is most often just waiting in a busy one's line, so resends slow down. */
const SWEEPS_BETWEEN_RESENDS = 4;
/** How long a waiting caller is kept while Redis or every worker is down. */
const OUTAGE_PATIENCE_MS = 10_000;
const WORKER_CHECK_MS = 1000;

const CANCELLED = { code: 'cancelled', message: 'The cell was cancelled.' };

/** Gets open cells to workers. Postgres says what is unfinished; Redis only wakes a worker. */
export class CellDispatcher {
  private readonly queue: CellQueue;
  /** For how many sweeps in a row each overdue session has had no worker. */
  private unowned = new Map<string, number>();
  private workersSeenAt = -Infinity;
  private workerCheck: Promise<unknown[]> | undefined;
  private outage: { since: number; error: BxError } | undefined;

  constructor(private readonly platform: Platform) {
    this.queue = new CellQueue(platform.redis, platform.wakeups);
  }

  /** Refuses new work at once if nothing could run it. */
  async assertReady(): Promise<void> {
    this.platform.redis.assertUp();
    if (performance.now() - this.workersSeenAt < WORKER_CHECK_MS) return;
    this.workerCheck ??= workers
      .listLive(this.platform.db.shared)
      .finally(() => (this.workerCheck = undefined));
    if ((await this.workerCheck).length === 0) {
      throw new BxError('worker_unavailable', 'No worker is running. Start `bx serve worker`.');
    }
    this.workersSeenAt = performance.now();
  }

  /** Sends a waiting caller away during a long outage. The work itself stays, and resumes after. */
  assertWorthWaiting(work: string, waitingSince: number): void {
    const { outage } = this;
    if (!outage || performance.now() - Math.max(outage.since, waitingSince) < OUTAGE_PATIENCE_MS)
      return;
    const { code, message } = outage.error;
    throw new BxError(code, `${message} (${work} is stored, and will go on when that is mended.)`);
  }

  async send(tenant: string, sessionId: string, ownerId: string | null): Promise<void> {
    // The cell is already stored, so if this fails the sweep sends it again.
    await this.queue.send({ tenant, sessionId }, ownerId).catch(() => undefined);
  }

  /** Looks at one session now, as the sweep soon would, after a decision or a cancel. */
  async attendTo(tenant: string, sessionId: string): Promise<void> {
    this.platform.wakeups.wake(sessionId);
    const open = await this.cancelUnheld(tenant, sessionId);
    if (open[0]) await this.send(tenant, sessionId, open[0].ownerId);
  }

  /** Sees to it that every open cell reaches a worker, or stops if it has lost its key. */
  async sweep(): Promise<void> {
    await this.noteOutage();
    const unowned = new Map<string, number>();
    for (const tenant of this.platform.config.tenants.keys()) {
      await keys.cancelWorkOfLapsed(this.platform.db.tenant(tenant));
      const overdue = (await this.cancelUnheld(tenant)).filter(
        ({ ageMs }) => ageMs > RESEND_AFTER_MS,
      );
      const owners = new Map(overdue.map(({ sessionId, ownerId }) => [sessionId, ownerId]));
      for (const [sessionId, ownerId] of this.outage ? [] : owners) {
        const sweeps = ownerId ? 0 : (this.unowned.get(sessionId) ?? 0) + 1;
        if (sweeps > 0) unowned.set(sessionId, sweeps);
        if (sweeps > 2 && sweeps % SWEEPS_BETWEEN_RESENDS !== 0) continue;
        await this.queue.send({ tenant, sessionId }, ownerId, `resend-${sessionId}`);
      }
    }
    this.unowned = unowned;
  }

  private async noteOutage(): Promise<void> {
    try {
      await this.platform.redis.ping();
      await this.assertReady();
      this.outage = undefined;
    } catch (error) {
      if (!(error instanceof BxError) || isOutage(error)) throw error;
      this.outage = { since: this.outage?.since ?? performance.now(), error };
    }
  }

  /** Ends the cancelled cells that no worker has in hand, and returns the other open cells. */
  private async cancelUnheld(tenant: string, sessionId?: string): Promise<cells.OpenCell[]> {
    const { db, wakeups, audit } = this.platform;
    const sql = db.tenant(tenant);
    const open = await cells.listOpen(sql, sessionId);
    const unheld = open.filter(({ mustStop, inHand }) => mustStop && !inHand);

    for (const one of unheld) {
      const cell =
        (await cells.end(sql, one, 'cancelled', emptyResult(CANCELLED))) &&
        (await cells.find(sql, one.id));
      if (!cell) continue;
      wakeups.wake(cell.id);
      const payload = { code: cell.code, error: CANCELLED };
      await audit.append(
        { ...cell, tenant, cellId: cell.id },
        { kind: 'cell.finished', outcome: 'cancelled', payload },
      );
    }
    return open.filter((cell) => !unheld.includes(cell));
  }
}
