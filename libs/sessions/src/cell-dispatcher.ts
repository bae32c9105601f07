import type { AuditLog } from '@bx/audit';
import { BxError, emptyResult } from '@bx/contract';
import { keys } from '@bx/governance';
import { cells, workers } from '@bx/journal';
import {
  attemptEach,
  type CellQueue,
  type Database,
  isOutage,
  type RedisLink,
  type Wakeups,
} from '@bx/runtime';
import { answersTopic } from './tasks/topics.js';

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
  /** By tenant: for how many sweeps in a row each overdue session has had no worker. */
  private readonly unowned = new Map<string, Map<string, number>>();
  private workersSeenAt = -Infinity;
  private workerCheck: Promise<unknown[]> | undefined;
  private outage: { since: number; error: BxError } | undefined;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly redis: RedisLink,
    private readonly wakeups: Wakeups,
    private readonly queue: CellQueue,
  ) {}

  /** Refuses new work at once if nothing could run it. */
  async assertReady(): Promise<void> {
    this.redis.assertUp();
    if (performance.now() - this.workersSeenAt < WORKER_CHECK_MS) return;
    this.workerCheck ??= workers
      .listLive(this.db.shared)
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
    this.wakeups.wake(sessionId);
    const open = await cells.listOpen(this.db.tenant(tenant), sessionId);
    for (const cell of open.filter(isUnwanted)) await this.endCancelled(tenant, cell);
    const next = open.find((cell) => !isUnwanted(cell));
    if (next) await this.send(tenant, sessionId, next.ownerId);
  }

  /** Lets the cell that waits for a subagent's answer go on. */
  announceAnswer(tenant: string, sessionId: string): Promise<void> {
    this.wakeups.wake(answersTopic(sessionId));
    return this.attendTo(tenant, sessionId);
  }

  /** Sees to it that every open cell reaches a worker, or stops if it has lost its key. */
  async sweep(tenant: string): Promise<void> {
    const sql = this.db.tenant(tenant);
    await keys.cancelWorkOfLapsed(sql);
    const open = await cells.listOpen(sql);
    const toResend = this.dueForResend(
      tenant,
      open.filter((cell) => !isUnwanted(cell)),
    );
    await attemptEach(
      [...open.filter(isUnwanted), ...toResend],
      ({ id }) => ({ cellId: id }),
      (cell) => {
        const { sessionId, ownerId } = cell;
        return isUnwanted(cell)
          ? this.endCancelled(tenant, cell)
          : this.queue.send({ tenant, sessionId }, ownerId, `resend-${sessionId}`);
      },
    );
  }

  /** Notes whether Redis or every worker is down. */
  async noteOutage(): Promise<void> {
    try {
      await this.redis.ping();
      await this.assertReady();
      this.outage = undefined;
    } catch (error) {
      if (!(error instanceof BxError) || isOutage(error)) throw error;
      this.outage = { since: this.outage?.since ?? performance.now(), error };
    }
  }

  /** One cell for each session whose job should be sent again now. */
  private dueForResend(tenant: string, open: cells.OpenCell[]): cells.OpenCell[] {
    const overdue = this.outage ? [] : open.filter(({ ageMs }) => ageMs > RESEND_AFTER_MS);
    const [before, unowned] = [this.unowned.get(tenant), new Map<string, number>()];
    this.unowned.set(tenant, unowned);
    const bySession = new Map(overdue.map((cell) => [cell.sessionId, cell]));
    return [...bySession.values()].filter(({ sessionId, ownerId }) => {
      const sweeps = ownerId ? 0 : (before?.get(sessionId) ?? 0) + 1;
      if (sweeps > 0) unowned.set(sessionId, sweeps);
      return sweeps <= 2 || sweeps % SWEEPS_BETWEEN_RESENDS === 0;
    });
  }

  private async endCancelled(tenant: string, open: cells.OpenCell): Promise<void> {
    await this.db.transaction(tenant, async (sql) => {
      const cell =
        (await cells.end(sql, open, 'cancelled', emptyResult(CANCELLED))) &&
        (await cells.find(sql, open.id));
      if (!cell) return;
      const payload = { code: cell.code, error: CANCELLED };
      await this.audit.appendWithin(
        sql,
        { ...cell, tenant, cellId: cell.id },
        { kind: 'cell.finished', outcome: 'cancelled', payload },
      );
    });
    this.wakeups.wake(open.id);
  }
}

/** Cancelled, and in no worker's hand, so it is for an orchestrator to end. */
function isUnwanted({ mustStop, inHand }: cells.OpenCell): boolean {
  return mustStop && !inHand;
}
