import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { plainName } from '../field-names.js';
import { RowCondition } from './row-condition.js';
import type { RecordTest, WhereRule } from './row-rule.js';

const MAX_REMEMBERED = 10_000;

/** One rule's `where`, for one person. Its field names match whatever their case and separators. */
export class RowTest implements RecordTest {
  private readonly condition: RowCondition;
  /** The rule's own spellings of each key that rows have had. */
  private readonly fieldsByKey = new Map<string, string[]>();
  private readonly verdicts = new Map<string, boolean | undefined>();

  constructor(
    readonly rule: WhereRule,
    private readonly user: JsonObject,
  ) {
    this.condition = RowCondition.of(rule);
  }

  /** Changes whenever the rule might admit other rows. */
  get fingerprint(): string {
    const values = [...this.condition.attributes].map((name) => this.user[name] ?? null);
    return JSON.stringify([this.rule, values]);
  }

  get needs(): string[] {
    return [...this.condition.fields];
  }

  get obstacle(): string {
    const { attributes } = this.condition;
    const missing = [...attributes].find((name) => !Object.hasOwn(this.user, name));
    if (missing) return `you have no attribute "${missing}"`;
    return `it needs ${this.needs.join(' and ')} in each record`;
  }

  recognises(object: JsonObject): boolean {
    const found = new Set<string>();
    for (const key in object) for (const field of this.fieldsOf(key)) found.add(field);
    return found.size > 0 && found.size === this.condition.fields.size;
  }

  admits(record: Json): boolean | undefined {
    if (!isJsonObject(record)) return undefined;
    const values = new Map<string, Json>();
    for (const key of Object.keys(record)) {
      for (const field of this.fieldsOf(key)) {
        const value = record[key] ?? null;
        // With both `region` and `Region`, there is no telling which the system goes by.
        const isAmbiguous =
          values.has(field) && JSON.stringify(values.get(field)) !== JSON.stringify(value);
        if (isAmbiguous) return false;
        values.set(field, value);
      }
    }
    const row = Object.fromEntries(values);
    const text = JSON.stringify(row);
    if (this.verdicts.has(text)) return this.verdicts.get(text);
    const verdict = this.condition.holds(row, this.user);
    if (this.verdicts.size < MAX_REMEMBERED) this.verdicts.set(text, verdict);
    return verdict;
  }

  private fieldsOf(key: string): string[] {
    let fields = this.fieldsByKey.get(key);
    if (!fields) {
      fields = [...this.condition.fields].filter((field) => plainName(field) === plainName(key));
      this.fieldsByKey.set(key, fields);
    }
    return fields;
  }
}
