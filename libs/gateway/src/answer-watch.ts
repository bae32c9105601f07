import type { Sql } from '@bx/runtime';
import { answersTopic, newTasksTopic } from '@bx/sessions';
import type { Call } from './call.js';
import { cellEnded, type CellScope } from './cell-scope.js';

/** A kind of thing that a cell may wait long for: subagents, or its caller. */
export interface Awaited {
  listEnded: (sql: Sql, ids: string[]) => Promise<string[]>;
  /** How long after the last answer the cell keeps its sandbox; by default, while there is room. */
  holdMs: (call: Call) => number | undefined;
}

const watches = new WeakMap<CellScope, Map<Awaited, AnswerWatch>>();

/**
 * Waits for all of a cell's answers of one kind with one query. Meanwhile the cell rests. If it has to give up
 * its sandbox, the next answer brings it back by replay.
 */
export class AnswerWatch {
  private readonly waiting = new Map<string, PromiseWithResolvers<void>>();
  private isWatching = false;
  /** When something was last asked for or answered. */
  private movedAt = 0;

  private constructor(
    private readonly call: Call,
    private readonly awaited: Awaited,
  ) {}

  static of(call: Call, awaited: Awaited): AnswerWatch {
    const ofCell = watches.get(call.cell) ?? new Map<Awaited, AnswerWatch>();
    const watch = ofCell.get(awaited) ?? new AnswerWatch(call, awaited);
    watches.set(call.cell, ofCell.set(awaited, watch));
    return watch;
  }

  untilEnded(id: string): Promise<void> {
    const ended = this.waiting.get(id) ?? Promise.withResolvers<void>();
    this.waiting.set(id, ended);
    this.movedAt = performance.now();
    // A run that a repair has taken over may have ended long ago.
    if (this.isWatching) this.call.cell.wakeups.wake(answersTopic(this.call.identity.sessionId));
    else void this.watch();
    return this.call.cell.rest.during(ended.promise);
  }

  private async watch(): Promise<void> {
    const { cell, identity } = this.call;
    const { wakeups } = cell;
    const answers = wakeups.watch(answersTopic(identity.sessionId), { mayBeLong: true });
    cell.ended.addEventListener('abort', answers.close);
    this.isWatching = true;
    try {
      while (this.waiting.size > 0) {
        if (cell.ended.aborted) throw cellEnded();
        if (await this.deliverAnswers()) this.movedAt = performance.now();
        else if (await this.isTimeToPark()) throw cell.interrupt('parked');
        if (this.waiting.size === 0) break;
        await answers.changed();
      }
    } catch (error) {
      for (const { reject } of this.waiting.values()) reject(error);
      this.waiting.clear();
      // If the cell was cancelled, its runs can be now.
      wakeups.wake(newTasksTopic(identity.tenant));
    } finally {
      this.isWatching = false;
      cell.ended.removeEventListener('abort', answers.close);
      answers.close();
    }
  }

  private async deliverAnswers(): Promise<boolean> {
    const ended = await this.awaited.listEnded(this.call.cell.sql, [...this.waiting.keys()]);
    for (const id of ended) {
      this.waiting.get(id)?.resolve();
      this.waiting.delete(id);
    }
    return ended.length > 0;
  }

  private async isTimeToPark(): Promise<boolean> {
    const { cell, limits } = this.call;
    // Answers that come too often for any rest must not bring the cell to its wall-clock ceiling.
    const awakeMs = cell.rest.isResting ? 0 : performance.now() - cell.rest.awakeSince;
    if (awakeMs >= limits.wallTimeMs / 2) return true;
    // A resumed cell has yet to ask for the answer that brought it back.
    if ((await cell.journal()).hasUnmatchedWrites) return false;
    return performance.now() - this.movedAt >= (this.awaited.holdMs(this.call) ?? Infinity);
  }
}
