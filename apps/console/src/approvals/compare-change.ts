import { isJsonObject, type Json, type ReviewedChange } from '@bx/contract';

export interface FieldChange {
  name: string;
  /** Absent where the record lacks the field. */
  before?: Json;
  after?: Json;
  isHidden: boolean;
}

export interface Comparison {
  change: ReviewedChange;
  /** Its place in the change set, from 1. */
  number: number;
  /** `blind`: no read shows the record, so only the arguments are known. */
  kind: 'update' | 'delete' | 'blind';
  /** The arguments that `fields` does not already show; mostly they name the record. */
  rest: [name: string, value: Json][];
  fields: FieldChange[];
}

/** A write, field by field. Every argument appears, in `fields` or in `rest`. */
export function compareChange(change: ReviewedChange, index: number): Comparison {
  const args = flatten(change.arguments);
  const kind = change.after === null ? 'delete' : change.after === undefined ? 'blind' : 'update';
  const [before, after] = [flatten(change.before), flatten(change.after)];
  const hidden = new Set(change.hiddenFields);

  const fields = [...new Set([...after.keys(), ...before.keys(), ...hidden])]
    .map((name) => ({
      name,
      before: before.get(name),
      after: after.get(name),
      isHidden: hidden.has(name),
    }))
    .filter((field) => field.isHidden || (kind !== 'blind' && !isSame(field.before, field.after)));

  const isShown = (argument: string, value: Json): boolean =>
    fields.some(
      (field) =>
        isSame(field.after, value) && [field.name, `body.${field.name}`].includes(argument),
    );
  const rest = [...args].filter(([name, value]) => !isShown(name, value));
  return { change, number: index + 1, kind, rest, fields };
}

/** How many writes change each field, so that the odd one among hundreds stands out. */
export function countFields(comparisons: Comparison[]): [name: string, writes: number][] {
  const updates = comparisons.filter(({ kind }) => kind !== 'delete');
  const groups = Map.groupBy(
    updates.flatMap(({ fields }) => fields),
    ({ name }) => name,
  );
  return [...groups].map(([name, fields]) => [name, fields.length]);
}

/** It has not changed its record, and never will. */
export function isLeftOut({ struck, status }: ReviewedChange): boolean {
  return !!struck || status === 'failed' || status === 'not_sent';
}

function isSame(one?: Json, other?: Json): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** The leaves of a record by dotted path. A list of records has a leaf for each of their fields. */
function flatten(value: unknown, path = '', leaves = new Map<string, Json>()): Map<string, Json> {
  const isRecords = Array.isArray(value) && value.some(isJsonObject);
  const parts = isJsonObject(value) || isRecords ? Object.entries(value) : [];
  for (const [key, part] of parts) {
    // Quoting keeps the key "a.b" from covering up the field b of a.
    const step = /^$|[."]/.test(key) ? JSON.stringify(key) : key;
    flatten(part, path ? `${path}.${step}` : step, leaves);
  }
  const isNothing = !path && (value === undefined || value === null || isJsonObject(value));
  if (parts.length === 0 && !isNothing) leaves.set(path, value as Json);
  return leaves;
}
