import type { Json, JsonObject } from '@bx/contract';
import type { Invocation, Page } from '@bx/plugin';
import type { Guard } from '../protection/guard.js';
import type { Batch, Database, ResultColumn, Statement, TextRow } from './database.js';

/** The first rows say little of how wide later ones are, so the largest batches wait for more. */
const [FIRST_BATCH_ROWS, SECOND_BATCH_ROWS] = [10, 2000];
const MAX_BATCH_ROWS = 5000;

export interface Query {
  statement: Statement;
  readerOf: (column: ResultColumn) => (text: string) => Json;
}

/** Nothing is held until the first page is asked for. Only that page can be retried. */
export async function* streamRows(
  database: Database,
  guard: Guard,
  { statement, readerOf }: Query,
  invocation: Invocation,
): AsyncGenerator<Page> {
  const { value, leave } = await guard.open('read', invocation, async (start) => {
    const signal = start();
    const cursor = await database.open(statement, signal);
    return { cursor, first: await cursor.read(FIRST_BATCH_ROWS, signal) };
  });

  const { cursor, first } = value;
  try {
    const names = distinctNames(first.columns.map(({ name }) => name));
    const toRecord = recordMaker(names, first.columns.map(readerOf));
    const columns = statement.isWritten ? names : undefined;
    for (let batch = first; ;) {
      yield { rows: batch.rows.map(toRecord), path: [], provesWhole: batch.isLast, columns };
      if (batch.isLast) return;
      const count = nextBatchRows(batch, guard);
      batch = await guard.proceed(invocation, (start) => cursor.read(count, start()));
    }
  } finally {
    await cursor.close();
    leave();
  }
}

function recordMaker(
  names: string[],
  readers: ((text: string) => Json)[],
): (row: TextRow) => JsonObject {
  // A copy of this has every key already, so that even `__proto__` is set as data.
  const blank: JsonObject = Object.fromEntries(names.map((name) => [name, null]));
  return (row) => {
    const record = { ...blank };
    for (let at = 0; at < names.length; at++) {
      const text = row[at];
      if (typeof text === 'string') record[names[at]!] = readers[at]!(text);
    }
    return record;
  };
}

/** `SELECT *` over a join may have two columns called `id`. The second becomes `id_2`. */
function distinctNames(names: string[]): string[] {
  const taken = new Set(names);
  return names.map((name, at) => {
    if (names.indexOf(name) === at) return name;
    let number = 2;
    while (taken.has(`${name}_${number}`)) number++;
    taken.add(`${name}_${number}`);
    return `${name}_${number}`;
  });
}

/** Wide rows come in smaller batches, which stay well inside the size limit. */
function nextBatchRows({ rows, receivedBytes }: Batch, { maxResponseBytes }: Guard): number {
  const fitting = (maxResponseBytes / 8 / receivedBytes) * rows.length;
  const most = rows.length < SECOND_BATCH_ROWS ? SECOND_BATCH_ROWS : MAX_BATCH_ROWS;
  return Math.max(1, Math.floor(Math.min(fitting, most)));
}
