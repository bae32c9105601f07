// The names of a table's columns, where they are not among its rows.

import { isJsonObject, type Json, type JsonObject, scalarText, tableHeaders } from '@bx/contract';
import { purposeOf } from './arguments/operators.js';
import { ruleForName } from './labels.js';
import type { MaskRules } from './mask-rules.js';

/** As far down as `manifest.schema.columns`. */
const MAX_DEPTH = 3;
const MAX_COLUMNS = 2000;
const ADDS = /expand|include/i;
const NAME_KEY = /^(col(umn)?_?|field_?|display_?)?(name|title|label)$|^(field|key|id)$/i;

/** Finds the lists of names, with a masked one among them, in the objects around some rows. */
export class Headers {
  private readonly found = new WeakMap<JsonObject, string[][]>();
  private asked: string[][] = [];
  /** The call chooses its fields. */
  isSelective = false;

  constructor(private readonly rules: MaskRules) {}

  /** Some systems answer with bare rows, in the order of the fields that were asked for. */
  noteRequest(args: Json, path: string[] = []): void {
    if (isJsonObject(args)) {
      for (const [key, item] of Object.entries(args)) this.noteRequest(item, [...path, key]);
    } else if (purposeOf(path) === 'selection') {
      const onlyAdds = ADDS.test(path.at(-1) ?? '') && !/select/i.test(scalarText(args));
      this.isSelective ||= args !== null && !onlyAdds;
      this.asked.push(...this.listsIn(typeof args === 'string' ? args.split(',') : args, 0));
    }
  }

  /** Any list of names right beside the rows counts. One further off must be as long as a row. */
  around(ancestors: Json[], width: number): string[][] {
    const holder = ancestors.at(-1);
    const beside = isJsonObject(holder) ? tableHeaders(holder) : [];
    return [...beside, ...this.ofWidth(ancestors, width)];
  }

  ofWidth(ancestors: Json[], width: number): string[][] {
    const further = ancestors.filter(isJsonObject).flatMap((object) => {
      if (!this.found.has(object)) this.found.set(object, this.listsIn(object, MAX_DEPTH));
      return this.found.get(object) ?? [];
    });
    return [...further, ...this.asked].filter(({ length }) => length === width);
  }

  private listsIn(value: Json, depth: number): string[][] {
    if (isJsonObject(value)) {
      return depth > 0 ? Object.values(value).flatMap((item) => this.listsIn(item, depth - 1)) : [];
    }
    if (!Array.isArray(value) || value.length > MAX_COLUMNS) return [];
    const names = value.map(namesOf);
    const masked = names.map((own) => own.find((name) => ruleForName(this.rules, name)));
    const isHeader = names.every(({ length }) => length > 0) && masked.some((name) => name);
    return isHeader ? [names.map((own, at) => masked[at] ?? own[0] ?? '')] : [];
  }
}

function namesOf(column: Json): string[] {
  const names = isJsonObject(column)
    ? Object.entries(column).flatMap(([key, item]) => (NAME_KEY.test(key) ? [item] : []))
    : [column];
  return names.filter((name) => typeof name === 'string');
}
