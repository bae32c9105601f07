import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { plainName } from '../field-names.js';
import { RowCondition } from './row-condition.js';
import type { RecordTest, WhereRule } from './row-rule.js';

const MAX_REMEMBERED = 10_000;

/** Which of an object's keys hold the fields that the rule reads. */
interface Shape {
  keys: string[];
  reads: { field: string; key: string }[];
  isComplete: boolean;
}

/** One rule's `where`, for one person. Its field names match whatever their case and separators. */
export class RowTest implements RecordTest {
  private readonly condition: RowCondition;
  /** The rule's own spellings of each key that rows have had. */
  private readonly fieldsByKey = new Map<string, string[]>();
  private readonly verdicts = new Map<string, boolean | undefined>();
  private lastShape: Shape | undefined;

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
    return this.shapeOf(object).isComplete;
  }

  admits(record: Json): boolean | undefined {
    if (!isJsonObject(record)) return undefined;
    const { reads } = this.shapeOf(record);
    let question = '';
    for (const { field, key } of reads) {
      const value = record[key] ?? null;
      const text = typeof value === 'string' ? `${value.length}"${value}` : JSON.stringify(value);
      question += `${field}=${text},`;
    }
    if (this.verdicts.has(question)) return this.verdicts.get(question);
    const verdict = this.judge(record, reads);
    if (this.verdicts.size < MAX_REMEMBERED) this.verdicts.set(question, verdict);
    return verdict;
  }

  private judge(record: JsonObject, reads: Shape['reads']): boolean | undefined {
    const values = new Map<string, Json>();
    for (const { field, key } of reads) {
      const value = record[key] ?? null;
      // With both `region` and `Region`, there is no telling which the system goes by.
      const isAmbiguous =
        values.has(field) && JSON.stringify(values.get(field)) !== JSON.stringify(value);
      if (isAmbiguous) return false;
      values.set(field, value);
    }
    return this.condition.holds(Object.fromEntries(values), this.user);
  }

  /** The rows of a list mostly have the keys of the row before. */
  private shapeOf(object: JsonObject): Shape {
    const keys = Object.keys(object);
    const last = this.lastShape;
    if (last?.keys.length === keys.length && keys.every((key, at) => key === last.keys[at])) {
      return last;
    }
    const reads = keys.flatMap((key) => this.fieldsOf(key).map((field) => ({ field, key })));
    const found = new Set(reads.map(({ field }) => field)).size;
    const isComplete = found > 0 && found === this.condition.fields.size;
    return (this.lastShape = { keys, reads, isComplete });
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
