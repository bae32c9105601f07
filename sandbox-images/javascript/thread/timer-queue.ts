import type { Image } from '../messages.js';

const MAX_TIMERS = 10_000;
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export interface Timer {
  id: number;
  /** On the queue's own clock, which alone decides the order. */
  dueMs: number;
  /** By `performance.now()`. It never fires sooner. */
  notBefore: number;
  everyMs?: number;
}

/** A session's timers. Their clock moves only when one fires or a reply is delivered. */
export class TimerQueue {
  nowMs = 0;
  fired = 0;
  private lastId: number;
  /** Soonest first. */
  private timers: Timer[] = [];

  constructor({ lastId, pending }: Image['timers']) {
    this.lastId = lastId;
    for (const { id, remainingMs, everyMs } of pending) this.schedule(id, remainingMs, everyMs);
  }

  get next(): Timer | undefined {
    return this.timers[0];
  }

  hasTimeoutBefore(ms: number): boolean {
    return this.timers.some(({ dueMs, everyMs }) => !everyMs && dueMs < ms);
  }

  start(askedMs: number, repeats: boolean): number {
    if (this.timers.length >= MAX_TIMERS) {
      throw new RangeError(`At most ${MAX_TIMERS} timers can be pending.`);
    }
    const delayMs = Math.min(Math.max(Math.ceil(askedMs) || 0, repeats ? 1 : 0), LONGEST_DELAY_MS);
    this.schedule(++this.lastId, delayMs, repeats ? delayMs : undefined);
    return this.lastId;
  }

  stop(id: number): void {
    this.timers = this.timers.filter((timer) => timer.id !== id);
  }

  /** Takes the next timer, and moves the clock to it. */
  fire({ id, dueMs, everyMs }: Timer): void {
    this.timers.shift();
    this.nowMs = dueMs;
    this.fired++;
    if (everyMs) this.schedule(id, everyMs, everyMs);
  }

  save(): Image['timers'] {
    const pending = this.timers.map(({ id, dueMs, everyMs }) => {
      return { id, remainingMs: dueMs - this.nowMs, everyMs };
    });
    return { lastId: this.lastId, pending };
  }

  private schedule(id: number, delayMs: number, everyMs?: number): void {
    const timer = {
      id,
      dueMs: this.nowMs + delayMs,
      notBefore: performance.now() + delayMs,
      everyMs,
    };
    const place = this.timers.findLastIndex(({ dueMs }) => dueMs <= timer.dueMs) + 1;
    this.timers.splice(place, 0, timer);
  }
}
