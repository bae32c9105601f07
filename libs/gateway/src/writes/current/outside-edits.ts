import { setTimeout as sleep } from 'node:timers/promises';
import { scalarText } from '@bx/contract';
import type { CellScope } from '../../cell-scope.js';
import type { Write } from '../write.js';
import { type Baseline, changedFields } from './baseline.js';
import { EXISTS, fieldsOf, printOf } from './record-print.js';
import { type Reading, readRecord } from './record-reads.js';

/** Long enough for a clock that counts seconds to move. */
const CLOCK_TICK_MS = 1050;
const TIME = /\d\d:\d\d:\d\d|^(\/Date\()?\d{10}/;

/** For each cell and read, the fields that have been seen to change by themselves. */
const restlessIn = new WeakMap<CellScope, Map<string, Set<string>>>();

/**
 * Whether somebody has changed a record since its baseline. A field that differs again at each of
 * two more reads, as a read counter does, is nobody's edit, unless it is one that the write `sets`.
 * Returns the last reading too, since only that one's ETag can still hold.
 */
export async function findOutsideEdit(
  write: Write,
  baseline: Baseline,
  sets: string[],
  first: Reading,
): Promise<{ isEdited: boolean; reading: Reading }> {
  const restless = restlessFields(write);
  let reading = first;
  const edits = (): string[] =>
    changedFields(write.call, baseline, reading).filter(
      (field) => sets.includes(field) || !changesItself(write, field),
    );

  for (const pauseMs of [0, CLOCK_TICK_MS]) {
    const fields = edits();
    if (fields.length === 0) return { isEdited: false, reading };
    const isCertain = fields.some((field) => field === EXISTS || sets.includes(field));
    if (isCertain || (pauseMs > 0 && !areTimes(fields, reading))) break;

    const second = await readAgain(write, reading, pauseMs);
    const third =
      second.moved.length > 0 ? await readAgain(write, second.reading, pauseMs) : second;
    for (const field of second.moved) if (third.moved.includes(field)) restless.add(field);
    reading = third.reading;
  }
  return { isEdited: edits().length > 0, reading };
}

export function changesItself(write: Write, field: string): boolean {
  const declared = write.facts.record?.volatile ?? [];
  return (
    restlessFields(write).has(field) || declared.some((name) => `.${field}`.endsWith(`.${name}`))
  );
}

async function readAgain(
  write: Write,
  last: Reading,
  pauseMs: number,
): Promise<{ reading: Reading; moved: string[] }> {
  await sleep(pauseMs);
  const reading = (await readRecord(write)) ?? last;
  const before = { print: printOf(write.call, last.real) };
  return { reading, moved: changedFields(write.call, before, reading) };
}

function restlessFields({ call, facts }: Write): Set<string> {
  const byRead = restlessIn.get(call.cell) ?? new Map<string, Set<string>>();
  const name = facts.record?.operation.name ?? '';
  const fields = byRead.get(name) ?? new Set<string>();
  restlessIn.set(call.cell, byRead.set(name, fields));
  return fields;
}

function areTimes(fields: string[], { real }: Reading): boolean {
  const all = fieldsOf(real);
  return fields.every((field) =>
    all.get(field)?.every(([, value]) => TIME.test(scalarText(value))),
  );
}
