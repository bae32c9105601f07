import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/errors';
import { loggable, type Platform } from '@bx/platform';
import type { SessionJob, Wakeups } from '@bx/queue';
import { cellClaims, sessions } from '@bx/store';
import type { CellRunner } from './cell-runner.js';
import type { HostedSession } from './hosted-session.js';

const DRAIN_MS = 5000;

interface Slot extends HostedSession {
  /** Everything done for one session goes through here, one thing at a time. */
  work: Promise<void>;
  pendingWork: number;
  lookAgain: boolean;
  idleTimer?: NodeJS.Timeout;
  stopListening: () => void;
}

/** Runs each session's cells in order, and lets a session go when it ends or falls idle. */
export class SessionHost {
  /** Least recently used first. */
  private readonly slots = new Map<string, Slot>();
  private readonly shutdown = new AbortController();
  private accepting = true;

  constructor(
    private readonly platform: Platform,
    private readonly wakeups: Wakeups,
    private readonly runner: CellRunner,
    private readonly workerId: string,
  ) {}

  /** Resolves when the session has no cell left, or at once if it is already being served. */
  async serve({ tenant, sessionId }: SessionJob): Promise<void> {
    if (!this.accepting) return;
    const slot = this.slots.get(sessionId) ?? this.admit(tenant, sessionId);
    this.slots.delete(sessionId);
    this.slots.set(sessionId, slot);
    if (slot.lookAgain) return;

    slot.lookAgain = true;
    const wasBusy = slot.pendingWork > 0;
    const done = this.enqueue(slot, () => this.runQueuedCells(slot));
    if (!wasBusy) await done;
  }

  /** Gives running cells a few seconds to finish, then stops them. */
  async close(): Promise<void> {
    this.accepting = false;
    const slots = [...this.slots.values()];
    const drained = Promise.all(slots.map((slot) => slot.work));
    await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
    this.shutdown.abort(new BxError('worker_lost', 'The worker shut down during the cell.'));
    await drained;
    await Promise.all(slots.map((slot) => this.forget(slot)));
  }

  private admit(tenant: string, id: string): Slot {
    const slot: Slot = {
      tenant,
      id,
      work: Promise.resolve(),
      pendingWork: 0,
      lookAgain: false,
      stopListening: this.wakeups.on(
        id,
        () => void this.enqueue(slot, () => this.releaseIfEnded(slot)),
      ),
    };
    if (this.slots.size >= this.platform.config.sandbox.maxSessions) {
      const oldest = this.slots.values().find((other) => other.pendingWork === 0);
      if (oldest) void this.enqueue(oldest, () => this.release(oldest));
    }
    return slot;
  }

  private enqueue(slot: Slot, task: () => Promise<void>): Promise<void> {
    clearTimeout(slot.idleTimer);
    slot.pendingWork++;
    slot.work = slot.work
      .then(task)
      .catch((error: unknown) => {
        this.platform.log.warn({ ...loggable(error), sessionId: slot.id }, 'Session not served');
      })
      .finally(() => {
        if (--slot.pendingWork === 0) this.onQuiet(slot);
      });
    return slot.work;
  }

  private onQuiet(slot: Slot): void {
    if (slot.fence === undefined) return void this.forget(slot);
    const release = (): void => void this.enqueue(slot, () => this.release(slot));
    slot.idleTimer = setTimeout(release, this.platform.config.sandbox.idleMs);
  }

  private async runQueuedCells(slot: Slot): Promise<void> {
    slot.lookAgain = false;
    const sql = this.platform.db.tenant(slot.tenant);
    while (this.accepting) {
      const cell = await cellClaims.claimNext(sql, slot.id, this.workerId);
      if (!cell) return;
      await this.runner.run(slot, cell, this.shutdown.signal);
      if (!cell.moreQueued) return;
    }
  }

  private async releaseIfEnded(slot: Slot): Promise<void> {
    const session = await sessions.find(this.platform.db.tenant(slot.tenant), slot.id);
    if (session?.endReason) await this.release(slot);
  }

  private async release(slot: Slot): Promise<void> {
    slot.fence = undefined;
    await this.runner.dropSandbox(slot);
    await cellClaims.releaseIdle(this.platform.db.tenant(slot.tenant), slot.id, this.workerId);
  }

  private async forget(slot: Slot): Promise<void> {
    clearTimeout(slot.idleTimer);
    slot.stopListening();
    this.slots.delete(slot.id);
    await this.runner.dropSandbox(slot);
  }
}
