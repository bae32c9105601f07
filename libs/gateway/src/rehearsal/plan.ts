import { type Json, scalarText } from '@bx/contract';
import {
  type CallOutcome,
  matchKey,
  type Placeholder,
  plannedWrites,
  replacePlaceholders,
  type WriteRequest,
} from '@bx/journal';
import type { Call } from '../call.js';
import { changedFields } from '../writes/current/baseline.js';
import { findOutsideEdit } from '../writes/current/outside-edits.js';
import type { PreviewedWrite } from '../writes/preview.js';
import { valueAt } from './predicted-result.js';

export interface PlannedWrite {
  id: string;
  operation: string;
  isAgain: boolean;
  /** The call that its request names. */
  askedWith: string;
  request: WriteRequest;
}

/** The writes that a cell's rehearsals have put to people, and that it has yet to make. */
export class Plan {
  /** By id, in order. */
  readonly open = new Map<string, PlannedWrite>();
  /** By operation and arguments. */
  private readonly ready = new Map<string, Set<PlannedWrite>>();
  /** Those that hold an id which a write has yet to return. */
  private readonly incomplete = new Set<PlannedWrite>();
  /** The records that are no longer as a request showed them, each with that request. */
  private readonly changed = new Set<string>();
  private readonly lapsed: string[] = [];
  private completing = Promise.resolve();

  static async load({ cell, journal, identity }: Call): Promise<Plan> {
    const plan = new Plan();
    for (const row of await plannedWrites.listOpen(cell.sql, identity.cellId)) {
      const { id, operation, isAgain, askedWith } = row;
      const request = journal.requestOf(identity.tenant, row);
      plan.add({ id, operation, isAgain, askedWith: askedWith ?? id, request });
    }
    return plan;
  }

  /**
   * Gives each write the planned one that it equals, on the record as it was shown. No planned write
   * is given twice. `predicted` has a rehearsal's results, which the journal lacks.
   */
  async match(writes: PreviewedWrite[], predicted?: Map<string, Json>): Promise<void> {
    for (const write of writes) {
      if (write.planned || this.open.size === 0) continue;
      const { operation, args, isAgain } = write.permitted;
      const key = keyOf(operation.name, args, isAgain);
      if (this.incomplete.size > 0) {
        await (this.completing = this.completing.then(() => this.complete(write.call, predicted)));
      }
      const planned = this.take(key);
      if (!planned) continue;
      if (await this.isAsShown(write, planned)) write.planned = planned;
      else await this.lapseAsStale(write.call, planned);
    }
  }

  /** Takes back from these writes the planned ones that they were given. */
  lapse(writes: PreviewedWrite[]): void {
    for (const write of writes) {
      if (write.planned) this.lapsed.push(write.planned.id);
      write.planned = undefined;
    }
  }

  /** The planned writes that can no longer be made as they were approved. */
  takeLapsed(): string[] {
    return this.lapsed.splice(0);
  }

  /** Returns those of them that were still open. */
  remove(ids: string[]): string[] {
    return ids.filter((id) => this.open.delete(id));
  }

  add(planned: PlannedWrite): void {
    this.open.set(planned.id, planned);
    if (planned.request.placeholders?.length) this.incomplete.add(planned);
    else this.makeReady(planned, planned.request.arguments ?? {});
  }

  private async lapseAsStale(
    { cell, journal, identity }: Call,
    { id }: PlannedWrite,
  ): Promise<void> {
    this.lapsed.push(id);
    const error = { code: 'stale', message: 'The record changed after the request showed it.' };
    await plannedWrites.explain(cell.sql, id, journal.sealOutcome(identity.tenant, id, { error }));
  }

  private take(key: string): PlannedWrite | undefined {
    const alike = this.ready.get(key);
    for (const planned of alike ?? []) {
      alike?.delete(planned);
      if (this.open.delete(planned.id)) return planned;
    }
    return undefined;
  }

  private makeReady(planned: PlannedWrite, args: Json): void {
    const key = keyOf(planned.operation, args, planned.isAgain);
    this.ready.set(key, (this.ready.get(key) ?? new Set<PlannedWrite>()).add(planned));
  }

  /** Puts in the ids that have been returned by now. A made-up id itself never matches. */
  private async complete(call: Call, predicted?: Map<string, Json>): Promise<void> {
    for (const planned of this.incomplete) {
      const { placeholders = [], arguments: args = {} } = planned.request;
      if (!this.open.has(planned.id)) this.incomplete.delete(planned);
      else if (!placeholders.some(({ callId }) => this.open.has(callId))) {
        const needed = placeholders.filter(({ text }) => scalarText(args).includes(text));
        const ids = await idsFor(call, needed, predicted);
        if (!ids) continue;
        this.incomplete.delete(planned);
        if (ids.size === needed.length) this.makeReady(planned, replacePlaceholders(args, ids));
      }
    }
  }

  /** A write of the session's own may have changed any field, so after one only those to be set count, if any are. */
  private async isAsShown(write: PreviewedWrite, planned: PlannedWrite): Promise<boolean> {
    const { request: shown, askedWith } = planned;
    const { recordKey = '', reading, request } = write;
    if (!reading || !shown.print) return true;
    const [baseline, sets = []] = [{ print: shown.print }, shown.sets];
    const isEdited =
      request.follows === shown.follows
        ? (await findOutsideEdit(write, baseline, sets, reading)).isEdited
        : changedFields(write.call, baseline, reading).some(
            (field) => sets.length === 0 || sets.includes(field),
          );
    const showing = `${askedWith} ${recordKey}`;
    if (isEdited) this.changed.add(showing);
    return !this.changed.has(showing);
  }
}

/** A plain write that is refused as a duplicate must not use up the `.again` that follows it. */
function keyOf(operation: string, args: Json, isAgain: boolean): string {
  return `${matchKey(operation, args)} ${isAgain}`;
}

/** Nothing while one of their writes has no outcome. One that failed, or returned no id, gives none. */
async function idsFor(
  call: Call,
  placeholders: Placeholder[],
  predicted?: Map<string, Json>,
): Promise<Map<string, Json> | undefined> {
  const ids = new Map<string, Json>();
  for (const { text, callId, path } of placeholders) {
    const result = predicted?.get(callId);
    const outcome = result === undefined ? await realOutcomeOf(call, callId) : { result };
    if (!outcome) return undefined;
    const id = 'result' in outcome ? valueAt(outcome.result, path) : undefined;
    if (id !== undefined && id !== null) ids.set(text, id);
  }
  return ids;
}

async function realOutcomeOf(
  { cell, journal, identity }: Call,
  id: string,
): Promise<CallOutcome | undefined> {
  return journal.outcomeOf(identity.tenant, await plannedWrites.realIdOf(cell.sql, id));
}
