import { BxError, type Json, type JsonObject } from '@bx/contract';
import type { RelatedRecords } from '../entities/related-records.js';
import type { Operation } from '../operation.js';
import { Envelopes } from './envelopes.js';
import { type Grant, hasOwnRules, objectionOf } from './grant.js';
import { readsOneRecord } from './kinds/known-kinds.js';
import type { Lookout } from './lookout.js';
import { NestedRecords, withoutFigures } from './nested-records.js';
import { Verdicts } from './verdicts.js';
import { WriteCheck } from './write-check.js';

/** Any other error of a read by id, such as "locked by Eva", describes a record that is unchecked. */
const ABOUT_THE_REQUEST = [400, 401, 404, 422, 429];

/** Why a reply with no fields to judge is kept back; `unmaskable` if that list would free it. */
export type OpaqueObstacle = BxError | 'unmaskable' | undefined;

/**
 * The records that a caller may reach in one call: those that any role which allows it admits.
 * A record that cannot be judged is not admitted.
 */
export class RowScope {
  /** True if some role has no rule that could apply. */
  readonly isOpen: boolean;
  /** True if the operation's own records are checked, and not only those nested in them. */
  readonly isChecked: boolean;
  hasWithheldRow = false;
  /** Of the roles, those that have no objection to the call as it is written. */
  private readonly candidates: Grant[];
  private readonly envelopes: Envelopes;
  private readonly verdicts: Verdicts;
  private readonly nested = new NestedRecords();

  constructor(
    private readonly operation: Operation,
    args: JsonObject,
    private readonly roles: Grant[],
    private readonly related?: RelatedRecords,
  ) {
    this.candidates = roles.filter((grant) => !objectionOf(grant, args));
    this.isOpen =
      !related && this.candidates.some((one) => !hasOwnRules(one) && one.lookouts.length === 0);
    this.isChecked = this.candidates.every(hasOwnRules);
    this.envelopes = new Envelopes(operation, lookoutsOf(this.candidates).flat());
    this.verdicts = new Verdicts(operation.name, this.candidates);
    if (this.candidates.length === 0) this.verdicts.objection = this.objectionTo(args);
  }

  /** Refuses arguments that no role's rules allow, whatever the system holds. */
  checkArguments(args: JsonObject): void {
    const objection = this.objectionTo(args);
    if (objection) throw new BxError('denied', objection);
  }

  /** Whether some role admits the parents that the arguments name. */
  admitsArguments(): boolean {
    return this.grants.length > 0;
  }

  /** The rows that are admitted, without the nested records that are not. */
  filter(rows: Json[]): Json[] {
    if (this.isOpen) return rows;
    const { grants } = this;
    return rows.map((row) => this.admit(row, grants)).filter((row) => row !== undefined);
  }

  /** A whole reply, or nothing if it is a record outside the scope. */
  reveal(value: Json): Json | undefined {
    if (this.isOpen || value === null) return value;
    const shown = Array.isArray(value) ? this.filter(value) : this.revealOne(value);
    return this.nested.objection ? undefined : shown;
  }

  /** After a reply. If none of its rows could be judged, an empty list would pass for an answer. */
  assertJudged(): void {
    if (this.nested.objection || this.verdicts.obstacle) throw this.refusal();
  }

  refusal(): BxError {
    this.verdicts.objection ??= this.nested.objection;
    return this.verdicts.refusal();
  }

  obstacleToOpaque(text = ''): OpaqueObstacle {
    const obstacles = this.grants.map(({ lookouts, parents, conditions, advice }) => {
      const found = lookouts.map((lookout) => lookout.objectionToText(text)).find(Boolean);
      if (found) return new BxError('denied', found);
      if (conditions.length === 0 && parents.every((test) => test.isSettledByArguments)) return;
      return advice ? this.verdicts.unjudged('its reply is a file or plain text') : 'unmaskable';
    });
    if (obstacles.includes(undefined)) return undefined;
    return obstacles.includes('unmaskable') ? 'unmaskable' : (obstacles[0] ?? this.refusal());
  }

  /** A value less the records in it, itself included, that are recognised and not admitted. */
  withoutForeign(value: Json): Json {
    if (this.isOpen) return value;
    // A new supplier may come back with a region, and is no more an order for that.
    if (!this.isChecked) return this.reveal(value) ?? null;
    const own = this.related ? this.related.pruneReply(value, rolesOf(this.grants)) : value;
    return this.nested.within(own, '', lookoutsOf(this.grants)) ?? null;
  }

  /** The rest of a body may repeat a foreign record's values, so dropping the record would not do. */
  mayShowError(body: Json, status: number | undefined): boolean {
    if (this.isOpen) return true;
    // Plain text has no fields, so no record in it could be found.
    if (typeof body === 'string') return !this.obstacleToOpaque(body);
    const isOfUnchecked = this.isChecked && readsOneRecord(this.operation);
    if (isOfUnchecked && !ABOUT_THE_REQUEST.includes(status ?? 0)) return false;
    const wary = lookoutsOf(this.grants).map((lookouts) => lookouts.map((one) => one.wary));
    return new NestedRecords().within(body, '', wary) === body;
  }

  /** Whether a reply shows a record and one role admits all that it shows; or why nobody can tell. */
  admitsParent(reply: Json): boolean | { obstacle: string } {
    const records = this.envelopes.recordsIn(reply);
    const admits = (grant: Grant): boolean =>
      records.map((record) => this.verdicts.judge(record, grant)).every(Boolean);
    if (records.length > 0 && this.grants.map(admits).includes(true)) return true;
    const obstacle = this.candidates.length > 0 ? this.verdicts.obstacle : 'you may not use it';
    return obstacle ? { obstacle } : false;
  }

  /**
   * Whether one role admits a write's record both before and after it. `before` is null if the
   * record does not exist, and undefined if there is no way to read it; `after` is null if deleted.
   */
  admitsWrite(before: Json | undefined, after: Json): boolean {
    const check = new WriteCheck(this.operation.name, this.envelopes, this.verdicts);
    return this.isOpen || this.grants.some((grant) => check.admits(grant, before, after));
  }

  /** Asks for every parent that a write to this record involves, whatever the verdicts. */
  askForParents(before: Json): void {
    const records = this.envelopes.recordsIn(before);
    for (const test of this.candidates.flatMap(({ parents }) => parents)) {
      test.admitsArguments();
      test.admitsWrite(records);
    }
  }

  private get grants(): Grant[] {
    return this.candidates.filter(({ parents }) =>
      parents.map((test) => test.admitsArguments()).every(Boolean),
    );
  }

  private objectionTo(args: JsonObject): string | undefined {
    const objections = this.roles.map((grant) => objectionOf(grant, args));
    return objections.every(Boolean) ? objections[0] : undefined;
  }

  private revealOne(value: Json): Json | undefined {
    const { grants } = this;
    const envelope = this.envelopes.open(value);
    if (!envelope || grants.length === 0) return this.admit(value, grants);

    const { key, content, rest } = envelope;
    const inner = this.reveal(content);
    const isOfOne = this.isChecked && readsOneRecord(this.operation);
    if (inner === undefined || (isOfOne && isEmptied(content, inner))) return undefined;
    const beside = this.nested.prune(rest, lookoutsOf(grants)) as JsonObject;
    const shown = { ...(value as JsonObject), ...beside, [key]: inner };
    const isPartial = this.hasWithheldRow || grants.every((one) => one.conditions.length > 0);
    return isPartial ? withoutFigures(shown, lookoutsOf(grants).flat()) : shown;
  }

  private admit(row: Json, grants: Grant[]): Json | undefined {
    const admitting = grants.filter((grant) => this.verdicts.judge(row, grant));
    this.hasWithheldRow ||= admitting.length === 0;
    if (admitting.length === 0) return undefined;
    const seen = this.related?.prune(row, rolesOf(admitting)) ?? row;
    const pruned = this.nested.prune(seen, lookoutsOf(admitting));
    return this.nested.objection ? undefined : pruned;
  }
}

function lookoutsOf(grants: Grant[]): Lookout[][] {
  return grants.map(({ lookouts }) => lookouts);
}

function rolesOf(grants: Grant[]): string[] {
  return grants.flatMap(({ role }) => role ?? []);
}

function isEmptied(before: Json, after: Json): boolean {
  return Array.isArray(before) && Array.isArray(after) && before.length > 0 && after.length === 0;
}
