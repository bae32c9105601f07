import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Operation } from '../operation.js';
import { isAboutAPage, ROWS_KEY, wordsOf, WRAPPING } from './kinds/vocabulary.js';
import type { Lookout } from './lookout.js';

export interface Envelope {
  key: string;
  content: Json;
  rest: JsonObject;
}

/** Finds one operation's records within the objects that wrap them, as in `{ d: … }`. */
export class Envelopes {
  constructor(
    private readonly operation: Operation,
    private readonly lookouts: Lookout[],
  ) {}

  /** Nothing for an object that is a record itself. */
  open(value: Json): Envelope | undefined {
    if (!isJsonObject(value) || this.operation.entity) return undefined;
    if (this.lookouts.some(({ test }) => test.recognises(value))) return undefined;
    const keys = Object.keys(value);
    const key =
      keys.find((one) => this.lookouts.some((lookout) => lookout.isEnvelope(one))) ??
      keys.find((one) => this.wraps(value, one));
    if (key === undefined) return undefined;
    const { [key]: content = null, ...rest } = value;
    return Array.isArray(content) || isJsonObject(content) ? { key, content, rest } : undefined;
  }

  recordsIn(value: Json): Json[] {
    if (Array.isArray(value)) return value.flatMap((item) => this.recordsIn(item));
    const envelope = this.open(value);
    return envelope ? this.recordsIn(envelope.content) : value === null ? [] : [value];
  }

  /** A change to a wrapped record lands beside its envelope, so it is judged with and without that. */
  recordsAfter(before: Json, after: Json): Json[] {
    if (!isJsonObject(after)) return this.recordsIn(after);
    const known = this.open(before)?.key;
    const key = known && Object.hasOwn(after, known) ? known : this.open(after)?.key;
    if (key === undefined) return [after];
    const { [key]: content = null, ...beside } = after;
    return this.recordsIn(content).flatMap((one) =>
      isJsonObject(one) ? [one, { ...one, ...beside }] : one,
    );
  }

  /** `list_suppliers` may answer `{ suppliers: […], count: 2 }`, or have its rows under `items`. */
  private wraps(object: JsonObject, key: string): boolean {
    const isOfOthers = this.lookouts.length > 0 && this.lookouts.every((one) => one.isAmongOthers);
    const isBeside = (one: string): boolean =>
      isAboutAPage(one) || (isOfOthers && WRAPPING.test(one));
    if (!Object.keys(object).every((one) => one === key || isBeside(one))) return false;
    if (ROWS_KEY.test(key) || (isOfOthers && /^(list|content)$/.test(key))) return true;
    const words = wordsOf(this.operation.name);
    return wordsOf(key).every((word) => words.includes(word));
  }
}
