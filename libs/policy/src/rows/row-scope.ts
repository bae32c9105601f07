import { BxError } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject } from '@bx/json';
import type { Operation } from '../operation.js';
import { matchesAny } from '../patterns.js';
import { type Envelope, envelopeOf } from './envelope.js';
import { type Grant, hasOwnRules, objectionOf } from './grant.js';
import { readsOneRecord } from './kinds/known-kinds.js';
import type { Lookout } from './lookout.js';
import { NestedRecords, withoutFigures } from './nested-records.js';
import { type RecordTest, ruleText } from './row-rule.js';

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
  private readonly candidates: Grant[];
  private readonly nested = new NestedRecords();
  private readonly objection: string | undefined;
  private writeObjection: string | undefined;
  private hasJudged = false;
  private hasFailed = false;

  constructor(
    private readonly operation: Operation,
    args: JsonObject,
    private readonly all: Grant[],
  ) {
    this.candidates = all.filter((grant) => !objectionOf(grant, args));
    this.objection = this.objectionTo(args);
    this.isOpen = this.candidates.some((one) => !hasOwnRules(one) && one.lookouts.length === 0);
    this.isChecked = this.candidates.every(hasOwnRules);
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

  /** Asks for every parent that a write to this record involves, whatever the verdicts. */
  askForParents(before: Json): void {
    const records = this.recordsIn(before);
    for (const test of this.candidates.flatMap(({ parents }) => parents)) {
      test.admitsArguments();
      test.admitsWrite(records);
    }
  }

  /** The rows that are admitted, without the nested records that are not. */
  filter(rows: Json[]): Json[] {
    if (this.isOpen) return rows;
    const { grants } = this;
    const kept: Json[] = [];
    for (const row of rows) {
      const admitted = this.admit(row, grants);
      if (admitted !== undefined) kept.push(admitted);
    }
    return kept;
  }

  /** After a reply. If none of its rows could be judged, an empty list would pass for an answer. */
  assertJudged(): void {
    if (this.nested.objection || (this.hasFailed && !this.hasJudged)) throw this.refusal();
  }

  /** A whole reply, or nothing if it is a record outside the scope. */
  reveal(value: Json): Json | undefined {
    if (this.isOpen || value === null) return value;
    const shown = Array.isArray(value) ? this.filter(value) : this.revealObject(value);
    return this.nested.objection ? undefined : shown;
  }

  obstacleToOpaque(text = ''): OpaqueObstacle {
    const obstacles = this.grants.map((grant) => {
      const found = grant.lookouts.map((one) => one.objectionToText(text)).find(Boolean);
      if (found) return new BxError('denied', found);
      const isSettled = grant.parents.every((test) => test.isSettledByArguments);
      if (grant.conditions.length === 0 && isSettled) return undefined;
      return grant.isInferred ? this.unjudged('its reply is a file or plain text') : 'unmaskable';
    });
    if (obstacles.includes(undefined)) return undefined;
    return obstacles.includes('unmaskable') ? 'unmaskable' : (obstacles[0] ?? this.refusal());
  }

  /** A value less the records in it, itself included, that are recognised and not admitted. */
  withoutForeign(value: Json): Json {
    if (this.isOpen) return value;
    // A new supplier may come back with a region, and is no more an order for that.
    if (!this.isChecked) return this.reveal(value) ?? null;
    return this.nested.within(value, '', lookoutsOf(this.grants)) ?? null;
  }

  holdsForeign(value: Json): boolean {
    return !this.isOpen && new NestedRecords().within(value, '', lookoutsOf(this.grants)) !== value;
  }

  /** Whether a reply shows a record, and one role admits all that it shows. */
  admitsRecord(reply: Json): boolean {
    const records = this.recordsIn(reply);
    const admits = (grant: Grant): boolean =>
      records.map((record) => this.judge(record, grant)).every(Boolean);
    return records.length > 0 && this.grants.map(admits).includes(true);
  }

  /**
   * Whether one role admits a write's record both before and after it. `before` is null if the
   * record does not exist, and undefined if there is no way to read it; `after` is null if deleted.
   */
  admitsWrite(before: Json | undefined, after: Json): boolean {
    if (this.isOpen) return true;
    const old = this.recordsIn(before ?? null);
    const changed = this.recordsAfter(after, this.envelopeOf(before ?? null)?.key);
    const admits = (grant: Grant): boolean => {
      const { conditions, parents } = grant;
      const creates = conditions.every(({ rule }) => matchesAny(rule.creates, this.operation.name));
      if (before === undefined && conditions.length > 0 && (!creates || after === null)) {
        return false;
      }
      return (
        this.note(parents.map((test) => test.admitsWrite(old))) &&
        [...old, ...changed].every((one) => this.judge(one, { ...grant, parents: [] })) &&
        !this.belongsToRuled(old, grant) &&
        !this.addsForeignRecord(before ?? null, after, grant)
      );
    };
    return this.grants.map(admits).includes(true);
  }

  refusal(): BxError {
    const objection = this.objection ?? this.nested.objection ?? this.writeObjection;
    if (objection) return new BxError('denied', objection);
    const [test] = this.tests;
    if (test && this.hasFailed && !this.hasJudged) return this.unjudged(test.obstacle);
    const message = `The record is outside your row scope (${this.rules}) for ${this.operation.name}.`;
    return new BxError('denied', message);
  }

  private objectionTo(args: JsonObject): string | undefined {
    const objections = this.all.map((grant) => objectionOf(grant, args));
    return objections.every(Boolean) ? objections[0] : undefined;
  }

  private unjudged(obstacle: string): BxError {
    const { name: operation } = this.operation;
    const advice = this.candidates.some(({ isInferred }) => isInferred)
      ? ` It seems to return that rule's records. To scope it through them, add \`{ operations: [${operation}], via: { field: <the field with their id>, operation: <the read of one> } }\` to the role's rows. To allow it unfiltered, add \`unrelated: [${operation}]\` to the existing rule.`
      : '';
    const message = `Your row scope (${this.rules}) could not be checked for ${operation}: ${obstacle}.${advice}`;
    return new BxError('denied', message);
  }

  private get grants(): Grant[] {
    return this.candidates.filter(({ parents }) =>
      parents.map((test) => test.admitsArguments()).every(Boolean),
    );
  }

  private get tests(): RecordTest[] {
    return this.candidates.flatMap((grant): RecordTest[] =>
      hasOwnRules(grant)
        ? [...grant.conditions, ...grant.parents]
        : grant.lookouts.map(({ test }) => test),
    );
  }

  private get rules(): string {
    return [...new Set(this.tests.map(({ rule }) => ruleText(rule)))].join('; ');
  }

  private revealObject(value: Json): Json | undefined {
    const { grants } = this;
    const envelope = this.envelopeOf(value);
    if (!envelope || grants.length === 0) return this.admit(value, grants);

    const { key, content, rest } = envelope;
    const inner = this.reveal(content);
    const isOfOne = this.isChecked && readsOneRecord(this.operation);
    if (inner === undefined || (isOfOne && isEmptied(content, inner))) return undefined;
    const beside = this.nested.prune(rest, lookoutsOf(grants)) as JsonObject;
    const shown = { ...(value as JsonObject), ...beside, [key]: inner };
    const isPartial =
      this.hasWithheldRow || grants.every(({ conditions }) => conditions.length > 0);
    return isPartial ? withoutFigures(shown, lookoutsOf(grants).flat()) : shown;
  }

  private admit(row: Json, grants: Grant[]): Json | undefined {
    const admitting = grants.filter((grant) => this.judge(row, grant));
    this.hasWithheldRow ||= admitting.length === 0;
    if (admitting.length === 0) return undefined;
    const pruned = this.nested.prune(row, lookoutsOf(admitting));
    return this.nested.objection ? undefined : pruned;
  }

  private judge(row: Json, { conditions, parents, lookouts }: Grant): boolean {
    const claiming = isJsonObject(row) ? lookouts.filter((one) => one.claimsRow(row)) : [];
    const tests = [...conditions, ...parents, ...claiming.map(({ test }) => test)];
    return this.note(tests.map((test) => test.admits(row)));
  }

  private note(verdicts: (boolean | undefined)[]): boolean {
    if (verdicts.includes(undefined)) this.hasFailed = true;
    else if (verdicts.length > 0) this.hasJudged = true;
    return verdicts.every(Boolean);
  }

  private envelopeOf(value: Json): Envelope | undefined {
    return envelopeOf(value, this.operation.name, lookoutsOf(this.candidates).flat());
  }

  private recordsIn(value: Json): Json[] {
    if (Array.isArray(value)) return value.flatMap((item) => this.recordsIn(item));
    const envelope = this.envelopeOf(value);
    return envelope ? this.recordsIn(envelope.content) : value === null ? [] : [value];
  }

  /** A change to a wrapped record lands beside its envelope. */
  private recordsAfter(after: Json, knownKey: string | undefined): Json[] {
    if (!isJsonObject(after)) return this.recordsIn(after);
    const key = knownKey && Object.hasOwn(after, knownKey) ? knownKey : this.envelopeOf(after)?.key;
    if (key === undefined) return [after];
    const { [key]: content = null, ...beside } = after;
    return this.recordsIn(content).flatMap((one) =>
      isJsonObject(one) ? [one, { ...one, ...beside }] : one,
    );
  }

  /** True if a record turns out to be part of one that a rule covers, as an order's line is. */
  private belongsToRuled(records: Json[], { lookouts }: Grant): boolean {
    const nested = new NestedRecords();
    for (const record of records) nested.prune(record, [lookouts]);
    this.writeObjection ??= nested.objection;
    return !!nested.objection;
  }

  /** True if the write sets, or overwrites, a nested record that the role does not admit. */
  private addsForeignRecord(before: Json, after: Json, grant: Grant): boolean {
    if (Array.isArray(after)) return after.some((one) => this.addsForeignRecord(null, one, grant));
    if (!isJsonObject(after)) return false;
    const old = isJsonObject(before) ? before : {};
    const changed = Object.keys({ ...old, ...after }).filter(
      (key) => JSON.stringify(old[key]) !== JSON.stringify(after[key]),
    );
    return [old, after].some((record) => {
      const part = Object.fromEntries(changed.map((key) => [key, record[key] ?? null]));
      return this.nested.prune(part, [grant.lookouts]) !== part;
    });
  }
}

function lookoutsOf(grants: Grant[]): Lookout[][] {
  return grants.map(({ lookouts }) => lookouts);
}

function isEmptied(before: Json, after: Json): boolean {
  return Array.isArray(before) && Array.isArray(after) && before.length > 0 && after.length === 0;
}
