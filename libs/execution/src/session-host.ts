import { setTimeout as sleep } from 'node:timers/promises';
import { loggable, type Platform } from '@bx/platform';
import type { SessionJob } from '@bx/queue';
import { cellClaims, sessions } from '@bx/store';
import { awaitsTasksTopic } from '@bx/tasks';
import type { CellRunner } from './cell-runner.js';
import type { HostedSession } from './hosted-session.js';
import type { SessionState } from './session-state.js';

const DRAIN_MS = 5000;
/** A snapshot waits for a pause between cells, so that it delays none. */
const QUIET_MS = 1000;
/** A session that never pauses gets one anyway, once a replay would take this long. */
const LONGEST_REPLAY_MS = 30_000;

interface Slot extends HostedSession {
  /** Everything done for one session goes through here, one thing at a time. */
  work: Promise<void>;
  pendingWork: number;
  lookAgain: boolean;
  timers: NodeJS.Timeout[];
  stopListening: () => void;
}

/** Runs each session's cells in order, saves it when quiet, and lets it go when ended or idle. */
export class SessionHost {
  /** Least recently used first. */
  private readonly slots = new Map<string, Slot>();
  private readonly shutdown = new AbortController();
  private accepting = true;

  constructor(
    private readonly platform: Platform,
    private readonly runner: CellRunner,
    private readonly state: SessionState,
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
    const done = this.enqueue(slot, () => this.runOpenCells(slot));
    if (wasBusy) return;

    // A cell that waits for subagents gives up its place in the queue, since they may need it.
    const awaitsTasks = Promise.withResolvers<void>();
    const stopListening = this.platform.wakeups.on(
      awaitsTasksTopic(sessionId),
      awaitsTasks.resolve,
    );
    await Promise.race([done, awaitsTasks.promise]).finally(stopListening);
  }

  /** Gives running cells a few seconds, leaves the rest to other workers, and saves each session. */
  async close(): Promise<void> {
    this.accepting = false;
    const slots = [...this.slots.values()];
    const drained = Promise.all(slots.map((slot) => slot.work));
    await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
    this.shutdown.abort();
    await Promise.all(slots.map((slot) => this.enqueue(slot, () => this.release(slot))));
  }

  private admit(tenant: string, id: string): Slot {
    const onWake = (): void => void this.enqueue(slot, () => this.releaseIfEnded(slot));
    const stopListening = this.platform.wakeups.on(id, onWake);
    const idle = { work: Promise.resolve(), pendingWork: 0, lookAgain: false };
    const slot: Slot = { tenant, id, notices: [], timers: [], stopListening, ...idle };

    if (this.slots.size >= this.platform.config.sandbox.maxSessions) {
      const oldest = this.slots.values().find((other) => other.pendingWork === 0);
      if (oldest) void this.enqueue(oldest, () => this.release(oldest));
    }
    return slot;
  }

  private enqueue(slot: Slot, task: () => Promise<void>, { saves = false } = {}): Promise<void> {
    slot.timers.splice(0).forEach(clearTimeout);
    slot.pendingWork++;
    slot.work = slot.work
      .then(task)
      .catch((error: unknown) => {
        this.platform.log.warn({ ...loggable(error), sessionId: slot.id }, 'Session not served');
      })
      .finally(() => {
        if (--slot.pendingWork === 0) this.onQuiet(slot, saves);
      });
    return slot.work;
  }

  private onQuiet(slot: Slot, wasJustSaved: boolean): void {
    if (slot.fence === undefined) {
      slot.stopListening();
      this.slots.delete(slot.id);
      return;
    }
    const release = (): void => void this.enqueue(slot, () => this.release(slot));
    const save = (): void =>
      void this.enqueue(slot, () => this.state.save(slot, false), { saves: true });
    // Without a sandbox there is nothing to hold the session here for.
    slot.timers.push(setTimeout(release, slot.sandbox ? this.platform.config.sandbox.idleMs : 0));
    if (slot.unsaved && !wasJustSaved) slot.timers.push(setTimeout(save, QUIET_MS));
  }

  private async runOpenCells(slot: Slot): Promise<void> {
    slot.lookAgain = false;
    const sql = this.platform.db.tenant(slot.tenant);
    while (this.accepting) {
      const cell = await cellClaims.claimNext(sql, slot.id, this.workerId);
      if (!cell) return;
      const hasEnded = await this.runner.run(slot, cell, this.shutdown.signal);
      if ((slot.unsaved?.ms ?? 0) > LONGEST_REPLAY_MS) await this.state.save(slot, false);
      if (hasEnded && !cell.moreQueued) return;
    }
  }

  private async releaseIfEnded(slot: Slot): Promise<void> {
    const session = await sessions.find(this.platform.db.tenant(slot.tenant), slot.id);
    if (!session?.endReason) return;
    slot.unsaved = undefined;
    await this.release(slot);
  }

  private async release(slot: Slot): Promise<void> {
    try {
      await this.state.save(slot, true);
    } finally {
      slot.fence = undefined;
      await this.state.dropSandbox(slot);
    }
    await cellClaims.releaseSession(this.platform.db.tenant(slot.tenant), slot.id, this.workerId);
  }
}
