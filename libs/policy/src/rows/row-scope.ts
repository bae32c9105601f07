import { BxError } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/json';
import { plainName } from '../field-names.js';
import { matchesAny } from '../patterns.js';
import type { RowTest } from './row-test.js';

/** The rules of one role that allows an operation. */
export interface Grant {
  /** Those for the operation's own records, which must all hold. */
  own: RowTest[];
  /** Those for any operation of its connector, whose records may be nested in this one's. */
  nested: RowTest[];
}

/** OData options and the like that could forge a field, or strip it from a nested record. */
const RESHAPES: Record<string, RegExp> = {
  apply: /./,
  compute: /./,
  expand: /select|apply|compute/i,
  select: /[/(:]|\sas\s/i,
  fields: /[/(:.]|\sas\s/i,
};

/**
 * The records that a caller may reach through one operation: those that any role which allows it
 * admits. A record that cannot be judged is not admitted.
 */
export class RowScope {
  /** True if some role has no rule that could apply. */
  readonly isOpen: boolean;
  /** True if the operation's own records are checked, and not only those nested in them. */
  readonly isChecked: boolean;
  private hasJudged = false;
  private hasFailed = false;

  constructor(
    private readonly operation: string,
    private readonly grants: Grant[],
  ) {
    this.isOpen = grants.some(({ nested }) => nested.length === 0);
    this.isChecked = grants.every(({ own }) => own.length > 0);
  }

  checkArguments(args: JsonObject): void {
    if (this.isOpen) return;
    for (const [name, value] of Object.entries(args)) {
      const option = plainName(name);
      if (value === null || !Object.hasOwn(RESHAPES, option)) continue;
      if (!RESHAPES[option]?.test([value].flat().map(scalarText).join())) continue;
      const message = `The argument ${name} reshapes the records, so your row scope could not be checked. Leave it out.`;
      throw new BxError('denied', message);
    }
  }

  /** The rows that are admitted, without the nested records that are not. */
  filter(rows: Json[]): Json[] {
    if (this.isOpen) return rows;
    const kept: Json[] = [];
    for (const row of rows) {
      const admitted = this.admit(row);
      if (admitted !== undefined) kept.push(admitted);
    }
    return kept;
  }

  /** After a list. If none of its rows could be judged, an empty list would pass for an answer. */
  assertJudged(): void {
    if (this.hasFailed && !this.hasJudged) throw this.refusal();
  }

  /** A whole reply, or nothing if it is a record outside the scope. */
  reveal(value: Json): Json | undefined {
    if (this.isOpen || value === null) return value;
    if (Array.isArray(value)) return this.filter(value);

    const key = isJsonObject(value) ? this.envelopeKey(value) : undefined;
    if (key === undefined) return this.admit(value);
    const { [key]: content = null, ...rest } = value as JsonObject;
    const inner = this.reveal(content);
    if (inner === undefined || (this.isChecked && isEmptied(content, inner))) return undefined;
    return { ...(this.prune(rest, this.grants) as JsonObject), [key]: inner };
  }

  /** A value less the records in it, itself included, that are recognised and not admitted. */
  withoutForeign(value: Json): Json {
    return this.isOpen ? value : (this.nested(value, '', this.grants) ?? null);
  }

  holdsForeign(value: Json): boolean {
    return !this.isOpen && JSON.stringify(this.withoutForeign(value)) !== JSON.stringify(value);
  }

  /**
   * Whether one role admits a write's record both before and after it. `before` is null if the
   * record does not exist, and undefined if there is no way to read it; `after` is null if deleted.
   */
  admitsWrite(before: Json | undefined, after: Json): boolean {
    if (this.isOpen) return true;
    const envelope = isJsonObject(before) ? this.envelopeKey(before) : undefined;
    return this.grants.some((grant) => {
      const creates = grant.own.every(({ rule }) => matchesAny(rule.creates, this.operation));
      if (before === undefined && grant.own.length > 0 && (!creates || after === null))
        return false;
      return (
        this.admitsWhole(before ?? null, grant) &&
        this.admitsWhole(after, grant, envelope) &&
        !this.addsForeignRecord(before ?? null, after, grant)
      );
    });
  }

  writeRefusal(before: Json | undefined): BxError {
    if (before !== undefined || this.hasJudged || this.hasFailed) return this.refusal();
    const message = `Your row scope cannot be checked for ${this.operation}: no read is known to show its record. The config must give it a \`record\`, or list it under the row rule's \`creates\`.`;
    return new BxError('denied', message);
  }

  refusal(): BxError {
    const tests = this.grants.flatMap(({ own, nested }) => (own.length > 0 ? own : nested));
    const rules = [...new Set(tests.map(({ rule }) => rule.where))].join('; ');
    const message =
      this.hasFailed && !this.hasJudged
        ? `Your row scope (${rules}) could not be checked for ${this.operation}: ${tests[0]?.obstacle}.`
        : `The record is outside your row scope (${rules}) for ${this.operation}.`;
    return new BxError('denied', message);
  }

  private admit(row: Json): Json | undefined {
    const admitting = this.grants.filter((grant) => this.judge(row, grant));
    return admitting.length > 0 ? this.prune(row, admitting) : undefined;
  }

  private judge(row: Json, { own }: Grant): boolean {
    const verdicts = own.map((test) => (isJsonObject(row) ? test.admits(row) : undefined));
    if (verdicts.includes(undefined)) this.hasFailed = true;
    else this.hasJudged = true;
    return verdicts.every((verdict) => verdict);
  }

  /** Every record of a value must pass: a write cannot be sent in part. */
  private admitsWhole(value: Json, grant: Grant, envelope?: string): boolean {
    if (value === null) return true;
    if (Array.isArray(value)) return value.every((item) => this.admitsWhole(item, grant));
    if (!isJsonObject(value)) return this.judge(value, grant);
    const key = envelope && Object.hasOwn(value, envelope) ? envelope : this.envelopeKey(value);
    if (key === undefined) return this.judge(value, grant);
    // A change to a wrapped record lands beside its envelope.
    const { [key]: content = null, ...beside } = value;
    if (this.nested(beside, '', [grant]) === undefined) return false;
    return [content]
      .flat()
      .every(
        (item) =>
          this.admitsWhole(item, grant) &&
          (!isJsonObject(item) || this.judge({ ...item, ...beside }, grant)),
      );
  }

  /** True if the write sets, or overwrites, a nested record that the role does not admit. */
  private addsForeignRecord(before: Json, after: Json, grant: Grant): boolean {
    if (!isJsonObject(after)) {
      return (
        Array.isArray(after) && after.some((item) => this.addsForeignRecord(null, item, grant))
      );
    }
    const old = isJsonObject(before) ? before : {};
    const changed = Object.keys({ ...old, ...after }).filter(
      (key) => JSON.stringify(old[key]) !== JSON.stringify(after[key]),
    );
    return [old, after].some((record) => {
      const part = Object.fromEntries(changed.map((key) => [key, record[key] ?? null]));
      return JSON.stringify(this.prune(part, [grant])) !== JSON.stringify(part);
    });
  }

  /** The key under which an object wraps its records, as in `{ d: … }`, if it is no record itself. */
  private envelopeKey(object: JsonObject): string | undefined {
    const tests = this.grants.flatMap(({ nested }) => nested);
    if (tests.some((test) => test.recognises(object))) return undefined;
    const keys = Object.keys(object);
    const key =
      keys.find((one) => tests.some((test) => test.names('envelope', one))) ??
      (keys.length === 1 ? keys.find((one) => /^(d|data|result|value)$/i.test(one)) : undefined);
    const content = key === undefined ? undefined : object[key];
    return Array.isArray(content) || isJsonObject(content) ? key : undefined;
  }

  /** Drops nested records that no role admits: from an array, or leaving null. */
  private prune(value: Json, grants: Grant[]): Json {
    if (Array.isArray(value)) return value.map((item) => this.prune(item, grants));
    if (!isJsonObject(value) || Object.values(value).every(isScalar)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.nested(item, key, grants) ?? null]),
    );
  }

  private nested(value: Json, key: string, grants: Grant[]): Json | undefined {
    if (Array.isArray(value)) {
      return value
        .map((item) => this.nested(item, key, grants))
        .filter((item) => item !== undefined);
    }
    if (!isJsonObject(value)) return value;
    const applies = (test: RowTest): boolean =>
      test.names('nested', key) || (test.recognises(value) && !test.names('ignore', key));
    const admitting = grants.filter(({ nested }) =>
      nested.every((test) => !applies(test) || test.admits(value)),
    );
    return admitting.length > 0 ? this.prune(value, admitting) : undefined;
  }
}

function isScalar(value: Json): boolean {
  return !Array.isArray(value) && !isJsonObject(value);
}

function isEmptied(before: Json, after: Json): boolean {
  return Array.isArray(before) && Array.isArray(after) && before.length > 0 && after.length === 0;
}
