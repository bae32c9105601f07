import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Job } from '../messages.js';
import type { Machine } from './machine.js';
import { hasLongNumbers, ProxyLink } from './proxy-link.js';
import type { PythonLink } from './python-link.js';
import type { Delivery, Tape } from './tape.js';
import type { Timer, TimerQueue } from './timer-queue.js';

/** A timer that the cell did not wait for still fires in it, if it is due this soon. */
const LINGER_MS = 1000;
const MAX_SLEEP_MS = 50;

export type Ending = 'settled' | 'stalled' | 'timeout';

/** Hands replies and timers to a cell's code one at a time, in an order that a replay repeats. */
export class EventLoop {
  readonly link: ProxyLink;
  wake: (() => void) | undefined;
  private readonly tape: Tape;
  private readonly timers: TimerQueue;
  private readonly python: PythonLink;
  private lastEventAt = performance.now();
  private settledAtMs: number | undefined;

  constructor(
    { socketPath, settings }: Job,
    sources: { tape: Tape; timers: TimerQueue; python: PythonLink },
    private readonly mustStop: () => boolean,
    private readonly suspendFlag: Int32Array,
  ) {
    ({ tape: this.tape, timers: this.timers, python: this.python } = sources);
    this.link = new ProxyLink(socketPath, settings.memoryMb, () => this.wake?.());
  }

  /** Every call is seen through, awaited or not, so that no write is left half done. */
  async run(machine: Machine, beforeWaiting: () => void): Promise<Ending> {
    const { link, timers, python } = this;
    while (!this.mustStop()) {
      for (const { id, line } of link.chunks.splice(0)) {
        machine.call('receiveRows', id, line, hasLongNumbers(line));
      }
      if (python.isWaiting) {
        if (!python.deliver(machine)) await this.sleep();
        continue;
      }
      if (python.isOver) return 'settled';
      const awaitsTimer = timers.hasTimeoutBefore(timers.nowMs + LINGER_MS);
      if (python.offer(machine, link.pending.size > 0, awaitsTimer)) continue;
      const ending = this.ending(machine);
      if (ending) return ending;

      if (Atomics.load(this.suspendFlag, 0)) {
        beforeWaiting();
        await Atomics.waitAsync(this.suspendFlag, 0, 1).value;
      } else if (!this.advance(machine)) {
        beforeWaiting();
        await this.sleep(timers.next?.notBefore);
      } else if (link.pending.size > 0 && link.replies.size === 0) {
        // Timers that are always due must not keep the socket from being read.
        await nextTurn();
      }
    }
    return 'timeout';
  }

  private ending(machine: Machine): Ending | undefined {
    const { link, timers, python } = this;
    if (this.settledAtMs === undefined && machine.call('hasSettled')) {
      this.settledAtMs = timers.nowMs;
    }
    if (link.pending.size > 0) return undefined;
    if (this.settledAtMs === undefined || python.open > 0)
      return timers.next ? undefined : 'stalled';
    return timers.hasTimeoutBefore(this.settledAtMs + LINGER_MS) ? undefined : 'settled';
  }

  /** False if nothing is ready. */
  private advance(machine: Machine): boolean {
    const { link, timers } = this;
    const timer = timers.next;

    const recorded = this.recordedDelivery();
    if (recorded) {
      const [callId, timersFired] = recorded;
      if (timer && timers.fired < timersFired) return this.fire(machine, timer);
      return link.replies.has(callId) && this.deliver(machine, recorded);
    }
    if (timer && timers.fired < this.tape.timersAhead) return this.fire(machine, timer);

    const [callId] = link.replies.keys();
    if (callId !== undefined) {
      const reachedMs = timers.nowMs + Math.floor(performance.now() - this.lastEventAt);
      const atMs = Math.min(reachedMs, timer?.dueMs ?? Infinity);
      return this.deliver(machine, [callId, timers.fired, atMs]);
    }
    return !!timer && timer.notBefore <= performance.now() && this.fire(machine, timer);
  }

  /** With one call pending and no timer, there is nothing to record. */
  private get hasChoice(): boolean {
    return this.link.pending.size > 1 || !!this.timers.next;
  }

  private recordedDelivery(): Delivery | undefined {
    const next = this.hasChoice ? this.tape.nextDelivery : undefined;
    if (!next) return undefined;
    const [callId, timersFired] = next;
    const isAhead = this.timers.next && this.timers.fired < timersFired;
    // Code that has left its recorded path goes on live, and is judged by its calls and output.
    return isAhead || this.link.pending.has(callId) ? next : undefined;
  }

  private deliver(machine: Machine, delivery: Delivery): true {
    const [callId, , atMs] = delivery;
    if (this.hasChoice) {
      this.tape.delivered(delivery);
      this.timers.nowMs = atMs;
    }
    const line = this.link.take(callId);
    this.lastEventAt = performance.now();
    machine.call('receiveReply', callId, line, hasLongNumbers(line));
    return true;
  }

  private fire(machine: Machine, timer: Timer): true {
    const { link, tape, timers } = this;
    timers.fire(timer);
    if (link.pending.size > 0) tape.timersAhead = Math.max(tape.timersAhead, timers.fired);
    this.lastEventAt = performance.now();
    machine.call('fireTimer', timer.id);
    return true;
  }

  private async sleep(until = Infinity): Promise<void> {
    const untilTimer = until - performance.now();
    const { promise, resolve } = Promise.withResolvers<void>();
    const alarm = setTimeout(resolve, Math.max(1, Math.min(untilTimer, MAX_SLEEP_MS)));
    this.wake = resolve;
    await promise;
    clearTimeout(alarm);
  }
}
