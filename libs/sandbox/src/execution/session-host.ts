import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairTurns } from '@bx/governance';
import { cellClaims, sessions } from '@bx/journal';
import {
  type Database,
  type LiveConfig,
  loggable,
  type Logger,
  type Metrics,
  type SessionJob,
  type Wakeups,
} from '@bx/runtime';
import { CellPlace } from './cell-place.js';
import type { CellRunner } from './cell-runner.js';
import type { HostedSession } from './hosted-session.js';
import { MemoryRoom, spareBytes } from './memory-room.js';
import { observeCell } from './observe-cell.js';
import { RestingCells } from './resting-cells.js';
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
  readonly workerId = randomUUID();
  /** Least recently used first. */
  private readonly slots = new Map<string, Slot>();
  private readonly shutdown = new AbortController();
  private readonly turns: FairTurns;
  private readonly resting = new RestingCells(() => spareBytes(this.config.current) < 0);
  private readonly memory = new MemoryRoom({
    spareBytes: () => spareBytes(this.config.current),
    makeRoom: () => this.leaving > 0 || this.evictOne(),
  });
  private leaving = 0;
  private accepting = true;

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly wakeups: Wakeups,
    private readonly metrics: Metrics,
    private readonly log: Logger,
    private readonly runner: CellRunner,
    private readonly state: SessionState,
  ) {
    const { concurrency } = config.current.sandbox;
    this.turns = new FairTurns(concurrency, (busy) => metrics.busySlots.set(busy));
    metrics.slots.set(concurrency);
  }

  /** Puts the session in line. True if it is new here and must wait, so another worker may be quicker. */
  serve({ tenant, sessionId }: SessionJob): boolean {
    if (!this.accepting) return false;
    const mustWait = !this.slots.has(sessionId) && (this.turns.isFull || this.memory.isFull);
    const slot = this.slots.get(sessionId) ?? this.admit(tenant, sessionId);
    this.slots.delete(sessionId);
    this.slots.set(sessionId, slot);
    if (slot.lookAgain) return false;

    slot.lookAgain = true;
    void this.enqueue(slot, () => this.runOpenCells(slot));
    return mustWait;
  }

  /** Gives running cells a few seconds, leaves the rest to other workers, and saves each session. */
  async close(): Promise<void> {
    this.accepting = false;
    this.resting.close();
    const slots = [...this.slots.values()];
    const drained = Promise.all(slots.map((slot) => slot.work));
    await Promise.race([drained, sleep(DRAIN_MS, null, { ref: false })]);
    this.shutdown.abort();
    await Promise.all(slots.map((slot) => this.enqueue(slot, () => this.release(slot))));
  }

  private admit(tenant: string, id: string): Slot {
    const onWake = (): void => void this.enqueue(slot, () => this.releaseIfEnded(slot));
    const stopListening = this.wakeups.on(id, onWake);
    const idle = { work: Promise.resolve(), pendingWork: 0, lookAgain: false };
    const slot: Slot = { tenant, id, notices: [], timers: [], stopListening, ...idle };

    return slot;
  }

  /** Only sessions that this worker has claimed count: a flood in line must evict nobody. */
  private makeRoom(): void {
    const { maxSessions } = this.config.current.sandbox;
    if (this.slots.size <= maxSessions) return;
    const held = [...this.slots.values()].filter(({ fence }) => fence !== undefined);
    if (held.length >= maxSessions) this.evictOne();
  }

  /** The session that has been idle the longest, or else a waiting cell's sandbox. False if there is neither. */
  private evictOne(): boolean {
    const oldest = this.slots.values().find((one) => one.fence !== undefined && !one.pendingWork);
    if (!oldest) return this.resting.giveUpOldest();
    this.leaving++;
    void this.enqueue(oldest, () => this.release(oldest)).then(() => this.leaving--);
    return true;
  }

  private enqueue(slot: Slot, task: () => Promise<void>, { saves = false } = {}): Promise<void> {
    slot.timers.splice(0).forEach(clearTimeout);
    slot.pendingWork++;
    slot.work = slot.work
      .then(task)
      .catch((error: unknown) => {
        this.log.warn({ ...loggable(error), sessionId: slot.id }, 'Session not served');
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
    slot.timers.push(setTimeout(release, slot.sandbox ? this.config.current.sandbox.idleMs : 0));
    if (slot.unsaved && !wasJustSaved) slot.timers.push(setTimeout(save, QUIET_MS));
  }

  private async runOpenCells(slot: Slot): Promise<void> {
    // Each cell waits for a turn of its own, so a session with many holds no slot for long.
    for (let isFirst = true, mayHaveMore = true; mayHaveMore; isFirst = false) {
      const place = new CellPlace(slot.tenant, this.turns, this.resting, this.memory);
      await place.takeTurn();
      if (isFirst) slot.lookAgain = false;
      try {
        mayHaveMore = this.accepting && (await this.runNextCell(slot, place));
      } finally {
        place.leave();
      }
    }
  }

  /** Resolves to whether another cell may be waiting. */
  private async runNextCell(slot: Slot, place: CellPlace): Promise<boolean> {
    const cell = await cellClaims.claimNext(this.db.tenant(slot.tenant), slot.id, this.workerId);
    if (!cell) return false;
    if (slot.fence === undefined) this.makeRoom();

    const hasEnded = await observeCell(this.metrics, slot.tenant, cell, () =>
      this.runner.run(slot, cell, place, this.shutdown.signal),
    );
    if ((slot.unsaved?.ms ?? 0) > LONGEST_REPLAY_MS) await this.state.save(slot, false);
    return !hasEnded || cell.moreQueued;
  }

  private async releaseIfEnded(slot: Slot): Promise<void> {
    const session = await sessions.find(this.db.tenant(slot.tenant), slot.id);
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
    await cellClaims.releaseSession(this.db.tenant(slot.tenant), slot.id, this.workerId);
  }
}
