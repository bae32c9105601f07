import { isJsonObject, type Json } from '@bx/contract';
import { matchesAny } from '../patterns.js';
import type { Envelopes } from './envelopes.js';
import type { Grant } from './grant.js';
import { NestedRecords } from './nested-records.js';
import type { Verdicts } from './verdicts.js';

/** Judges a write for one role at a time. Every record must pass: a write cannot be sent in part. */
export class WriteCheck {
  constructor(
    private readonly operation: string,
    private readonly envelopes: Envelopes,
    private readonly verdicts: Verdicts,
  ) {}

  admits(grant: Grant, before: Json | undefined, after: Json): boolean {
    const { conditions, parents } = grant;
    const creates = conditions.every(({ rule }) => matchesAny(rule.creates, this.operation));
    if (before === undefined && conditions.length > 0 && (!creates || after === null)) return false;

    const old = this.envelopes.recordsIn(before ?? null);
    const records = [...old, ...this.envelopes.recordsAfter(before ?? null, after)];
    return (
      this.verdicts.note(parents.map((test) => test.admitsWrite(old))) &&
      records.every((record) => this.verdicts.judge(record, { ...grant, parents: [] })) &&
      !this.isPartOfRuled(old, grant) &&
      !this.addsForeignRecord(before ?? null, after, grant)
    );
  }

  /** True if a record turns out to belong to one that a rule covers, as an order's line does. */
  private isPartOfRuled(records: Json[], { lookouts }: Grant): boolean {
    const nested = new NestedRecords();
    for (const record of records) nested.prune(record, [lookouts]);
    this.verdicts.objection ??= nested.objection;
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
      return new NestedRecords().prune(part, [grant.lookouts]) !== part;
    });
  }
}
