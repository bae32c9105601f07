import { isJsonObject, type Json } from '@bx/contract';
import type { Page, Reply } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';
import { toReply } from '../openapi/to-reply.js';
import { metaOf, totalOf } from '../paging/envelope.js';
import { incompleteList } from '../paging/list-check.js';
import type { PageResponse } from '../paging/page-facts.js';
import { FOLLOW_LINKS, type PagingPlan } from '../paging/paging-plan.js';
import { type Read, readWhole } from '../paging/read-whole.js';
import { at } from './declared-answer.js';

interface Reading extends Omit<Read<HttpResponse>, 'plan'> {
  plan: PagingPlan | 'none' | undefined;
  result: string | undefined;
  columns: string[] | undefined;
  /** Numbers of the config's that may be a page size. */
  sizes: number[];
}

/** Makes a read, and returns what is at its `result`: every page of it, if it is a list. */
export async function readDeclared(reading: Reading): Promise<Reply> {
  const { url, plan, result, columns } = reading;
  const resultOf = ({ body }: HttpResponse): Json =>
    at(body, result) ??
    (columns || typeof plan === 'object' || totalOf(metaOf(body) ?? body) === 0 ? [] : null);
  const list = (pages: AsyncIterable<Page> | Page[], sizes: number[] = []): Reply => ({
    kind: 'list',
    pages: checked(pages, columns, sizes),
  });

  const opening = typeof plan === 'object' ? undefined : await reading.fetchPage(url);
  const value = opening && resultOf(opening);
  if (plan === 'none') {
    const body = value ?? null;
    return Array.isArray(body)
      ? list([{ rows: body, path: [] }])
      : toReply({ ...opening!, body }, url);
  }

  // Paging looks beside the rows for a total or a cursor, but cannot step into an array.
  const found = plan ?? (Array.isArray(value) ? FOLLOW_LINKS : undefined);
  const rows = found && !/(^|\.)\d+(\.|$)/.test(result ?? '') ? result : undefined;
  const unwrap = (response: HttpResponse): HttpResponse & PageResponse => {
    const { body } = response;
    if (!rows || !isJsonObject(body) || !at(body, rows))
      return { ...response, body: resultOf(response), meta: metaOf(response.body) };
    // JSON-RPC's `id` would make the answer look like one record.
    const { id: _id, ...around } = body;
    return { ...response, body: around };
  };
  const whole = await readWhole(
    {
      ...reading,
      plan: found && { ...found, rows: found.rows ?? rows },
      fetchPage: async (...page) => unwrap(await reading.fetchPage(...page)),
    },
    opening && unwrap(opening),
  );
  return 'pages' in whole
    ? list(whole.pages, plan ? [] : reading.sizes)
    : toReply(whole.response, url);
}

async function* checked(
  pages: AsyncIterable<Page> | Page[],
  columns: string[] | undefined,
  sizes: number[],
): AsyncGenerator<Page> {
  let [count, isProven] = [0, false];
  for await (const page of pages) {
    [count, isProven] = [count + page.rows.length, !!page.provesWhole];
    yield { ...page, rows: page.rows.map((row) => named(row, columns)) };
  }
  if (!isProven && sizes.includes(count)) {
    throw incompleteList(
      `it has ${count} rows, as many as its request allows. Set the operation's \`paging\`, or \`paging: none\` if there are never more`,
    );
  }
}

/** Masks and row rules go by names, so a row cannot do without them. */
function named(row: Json, columns: string[] | undefined): Json {
  if (!Array.isArray(row) || row.every(isJsonObject)) return row;
  if (row.length !== columns?.length) {
    throw incompleteList(
      `its rows are arrays of ${row.length} cells. Name each in the operation's \`columns\``,
    );
  }
  return Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null]));
}
