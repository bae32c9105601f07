import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { matchKey, plannedWrites, replacePlaceholders, type WriteRequest } from '@bx/journal';
import type { Call } from '../call.js';
import { changedFields } from '../writes/current/baseline.js';
import { findOutsideEdit } from '../writes/current/outside-edits.js';
import type { PreviewedWrite } from '../writes/preview.js';

export interface PlannedWrite {
  id: string;
  operation: string;
  /** The call that its request names. */
  askedWith: string;
  request: WriteRequest;
}

/** The writes that a cell's rehearsals have put to people, and that it has yet to make. */
export class Plan {
  /** By id, in order. */
  readonly open = new Map<string, PlannedWrite>();
  /** By operation and arguments. */
  private readonly ready = new Map<string, PlannedWrite[]>();
  /** Those that hold an id which a write has yet to return. */
  private readonly incomplete = new Set<PlannedWrite>();
  /** The records that are no longer as their approver saw them. */
  private readonly changed = new Set<string>();
  private readonly lapsed: string[] = [];
  private completing = Promise.resolve();

  static async load({ cell, journal, identity }: Call): Promise<Plan> {
    const plan = new Plan();
    for (const row of await plannedWrites.listOpen(cell.sql, identity.cellId)) {
      const { id, operation, askedWith } = row;
      const request = journal.requestOf(identity.tenant, row);
      plan.add({ id, operation, askedWith: askedWith ?? id, request });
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
      const { operation, args } = write.permitted;
      const key = matchKey(operation.name, args);
      if (this.incomplete.size > 0) {
        await (this.completing = this.completing.then(() => this.complete(write.call, predicted)));
      }
      const planned = this.take(key);
      if (!planned) continue;
      if (await this.isAsShown(write, planned.request)) write.planned = planned;
      else this.lapsed.push(planned.id);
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

  private take(key: string): PlannedWrite | undefined {
    return this.ready.get(key)?.find(({ id }) => this.open.delete(id));
  }

  private makeReady(planned: PlannedWrite, args: Json): void {
    const key = matchKey(planned.operation, args);
    this.ready.set(key, [...(this.ready.get(key) ?? []), planned]);
  }

  /** Puts in the ids that have been returned by now. A made-up id itself never matches. */
  private async complete(call: Call, predicted?: Map<string, Json>): Promise<void> {
    for (const planned of this.incomplete) {
      const { placeholders = [], arguments: args = {} } = planned.request;
      if (placeholders.some(({ callId }) => this.open.has(callId))) continue;

      const ids = new Map<string, Json>();
      for (const { text, callId, path } of placeholders) {
        const result = predicted?.get(callId) ?? (await realResultOf(call, callId));
        const id = path.reduce(memberOf, result);
        if (id !== undefined && id !== null) ids.set(text, id);
      }
      const isNeeded = (text: string): boolean => scalarText(args).includes(text);
      if (placeholders.some(({ text }) => isNeeded(text) && !ids.has(text))) continue;
      if (this.incomplete.delete(planned)) this.makeReady(planned, replacePlaceholders(args, ids));
    }
  }

  /** A write of the session's own may have changed any field, so after one only those to be set count. */
  private async isAsShown(write: PreviewedWrite, shown: WriteRequest): Promise<boolean> {
    const { recordKey = '', reading, request } = write;
    if (!reading || !shown.print) return true;
    const [baseline, sets = []] = [{ print: shown.print }, shown.sets];
    const isEdited =
      request.follows === shown.follows
        ? (await findOutsideEdit(write, baseline, sets, reading)).isEdited
        : changedFields(write.call, baseline, reading).some((field) => sets.includes(field));
    if (isEdited) this.changed.add(recordKey);
    return !this.changed.has(recordKey);
  }
}

async function realResultOf(
  { cell, journal, identity }: Call,
  id: string,
): Promise<Json | undefined> {
  const outcome = await journal.outcomeOf(
    identity.tenant,
    await plannedWrites.realIdOf(cell.sql, id),
  );
  return outcome && 'result' in outcome ? outcome.result : undefined;
}

function memberOf(value: Json | undefined, name: string): Json | undefined {
  return isJsonObject(value) || Array.isArray(value) ? (value as JsonObject)[name] : undefined;
}
