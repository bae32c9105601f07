import type { Json } from '@bx/contract';
import type { history } from '@bx/journal';
import type { RehearsalEnd } from '@bx/runtime';
import type { Call } from '../call.js';
import type { Previewed, PreviewedWrite } from '../writes/preview.js';
import type { Strikes } from '../writes/strikes.js';
import { Unjournalled } from '../writes/unjournalled.js';
import type { Plan } from './plan.js';
import { Predictions } from './predictions.js';
import type { Staged } from './stage.js';
import type { TreePast } from './tree-past.js';

/** Nobody should wait for code that is done with writing, and now sleeps, polls or computes. */
const QUIET_MS = 10_000;

/** What one throwaway run of a cell has met, beyond the writes at which the real cell stands. */
export class Rehearsal implements Staged {
  readonly predictions = new Predictions();
  readonly unjournalled = new Unjournalled();
  /** What the code was given for each write, by the id that the journal has or will have for it. */
  readonly results = new Map<string, Json>();
  /** The writes that no request has named. */
  readonly found: PreviewedWrite[] = [];
  /** The tape as far as the last write. */
  clock: history.Clock | undefined;
  end: RehearsalEnd = { isComplete: false };
  private readonly unmet: Map<string, Previewed>;
  private writing = 0;
  private quiet: NodeJS.Timeout | undefined;

  constructor(
    waiting: Previewed[],
    /** A copy of the cell's, so that the rehearsal uses none of it up. */
    readonly plan: Plan,
    readonly strikes: Strikes,
    readonly past: TreePast,
  ) {
    this.unmet = new Map(waiting.map((batch) => [identityOf(batch.call), batch]));
  }

  /** Otherwise it has gone another way than the real cell, and shows nothing of that. */
  get hasCaughtUp(): boolean {
    return this.unmet.size === 0;
  }

  /** The real cell's batch, if this call is the same as one of those that wait. */
  meet(call: Call): Previewed | undefined {
    const batch = this.unmet.get(identityOf(call));
    this.unmet.delete(identityOf(call));
    return batch;
  }

  /** Ends the rehearsal if this write is followed by no other for a while. */
  async during<T>({ cell }: Call, write: Promise<T>): Promise<T> {
    this.writing++;
    clearTimeout(this.quiet);
    try {
      return await write;
    } finally {
      const stop = (): unknown => cell.interrupt('parked');
      if (--this.writing === 0) this.quiet = setTimeout(stop, QUIET_MS).unref();
    }
  }
}

function identityOf({ matchKey, occurrence }: Call): string {
  return `${matchKey} ${occurrence}`;
}
