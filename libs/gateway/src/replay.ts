import { setTimeout as sleep } from 'node:timers/promises';
import { calls, history } from '@bx/journal';
import type { CellBinding, Sql } from '@bx/runtime';

/** How long a new call waits for other threads to repeat the journalled writes. */
const PATIENCE_MS = 5000;
/** How long a result waits for those that were delivered before it. */
const ORDER_PATIENCE_MS = 200;

/** Stored with a write, since no hash at all means that its release kept none. */
export const NOTHING_PRINTED = { readings: 0, tape: '', printed: 'nothing' };

/** Matches a cell's calls with its journal, by operation, arguments and occurrence. */
export class Replay {
  private readonly unmatched: Map<string, calls.CallRow>;
  private readonly occurrences = new Map<string, number>();
  private readonly writesMatched = Promise.withResolvers<void>();
  private unmatchedWrites: number;
  /** Each finished call's turn: the delivery before it, and its own. */
  private readonly turns = new Map<string, { after: Promise<void>; delivered: () => void }>();

  static async load(sql: Sql, binding: CellBinding, ended: AbortSignal): Promise<Replay> {
    const { cellId, attempt, replayOf, rehearses } = binding;
    if (attempt === 1 && !replayOf && !rehearses) return new Replay([], new Map(), ended);
    const rows = await calls.listOfCell(sql, replayOf ?? cellId);
    return new Replay(rows, await history.printedForApprovers(sql, replayOf ?? cellId), ended);
  }

  private constructor(
    rows: calls.CallRow[],
    private readonly printedBefore: Map<string, string>,
    private readonly ended: AbortSignal,
  ) {
    const own = rows.filter((row) => !row.parentId && !isPermit(row));
    this.unmatched = new Map(own.map((row) => [`${row.matchKey} ${row.occurrence}`, row]));
    this.unmatchedWrites = own.filter(mustBeMetAgain).length;

    let after = Promise.resolve();
    const finished = own.filter(({ finishedAtMicros }) => finishedAtMicros);
    for (const { id } of finished.sort(
      (a, b) => (a.finishedAtMicros ?? 0) - (b.finishedAtMicros ?? 0),
    )) {
      const { promise, resolve } = Promise.withResolvers<void>();
      this.turns.set(id, { after, delivered: resolve });
      after = promise;
    }
  }

  get hasUnmatchedWrites(): boolean {
    return this.unmatchedWrites > 0;
  }

  /** Whether the next such call has an entry. */
  expects(matchKey: string): boolean {
    return this.unmatched.has(`${matchKey} ${this.occurrences.get(matchKey) ?? 0}`);
  }

  match(matchKey: string): { occurrence: number; entry?: calls.CallRow } {
    const occurrence = this.occurrences.get(matchKey) ?? 0;
    this.occurrences.set(matchKey, occurrence + 1);
    const entry = this.unmatched.get(`${matchKey} ${occurrence}`);
    if (entry && mustBeMetAgain(entry) && --this.unmatchedWrites === 0)
      this.writesMatched.resolve();
    return { occurrence, entry };
  }

  /** The cell has come to a write with other output than its approver was shown. */
  printedOtherwise({ id }: calls.CallRow, printed = NOTHING_PRINTED.printed): boolean {
    return this.printedBefore.has(id) && this.printedBefore.get(id) !== printed;
  }

  /** Nothing new is sent until every journalled write has been met again. */
  async mayGoBeyond(): Promise<boolean> {
    if (this.hasUnmatchedWrites)
      await Promise.race([this.writesMatched.promise, this.pause(PATIENCE_MS)]);
    return !this.hasUnmatchedWrites;
  }

  /** Gives a background thread's call, which the original cell never saw end, time to be cut off. */
  awaitCutOff(): Promise<void> {
    return this.pause(PATIENCE_MS);
  }

  async inOriginalOrder<T>(callId: string, deliver: () => Promise<T>): Promise<T> {
    const turn = this.turns.get(callId);
    await Promise.race([turn?.after, sleep(ORDER_PATIENCE_MS, null, { ref: false })]);
    return deliver().finally(turn?.delivered);
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.ended }).catch(() => undefined);
  }
}

/** It stands for a request to approve a read, and not for a call of the code. */
function isPermit({ kind, sealedRequest }: calls.CallRow): boolean {
  return kind === 'read' && !!sealedRequest;
}

/** A read is pending only while its cell's caller is being asked for it. */
function mustBeMetAgain({ kind, state }: calls.CallRow): boolean {
  return kind !== 'read' || state === 'pending';
}
