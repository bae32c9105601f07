import { isJsonObject, type Json } from '@bx/contract';
import type { Page, Reply } from '@bx/plugin';
import type { HttpRequest, HttpResponse } from '../http/upstream.js';
import { readRoute } from '../openapi/read-route.js';
import { planOf, type Route } from '../openapi/route.js';
import { incompleteList } from '../paging/list-check.js';
import { FOLLOW_LINKS } from '../paging/paging-plan.js';
import { at } from './declared-answer.js';

interface Reading {
  send: (request: HttpRequest) => Promise<HttpResponse>;
  first: number | undefined;
  result: string | undefined;
  columns: string[] | undefined;
  /** Numbers of the config's that may be a page size. */
  sizes: number[];
}

/** Makes a read, and returns what is at its `result`: every page of it, if it is a list. */
export async function readDeclared(
  route: Route,
  request: HttpRequest,
  reading: Reading,
): Promise<Reply> {
  const { result, first, columns, sizes } = reading;
  const plan = planOf(route);
  // Paging looks beside the rows for a total or a cursor, but cannot step into an array.
  const rows = result && /(^|\.)\d+(\.|$)/.test(result) ? undefined : result;
  const unwrap = (response: HttpResponse): HttpResponse => {
    const value = at(response.body, result) ?? (plan || columns ? [] : null);
    const isInPlace = !!rows && !!at(response.body, result) && (!!plan || Array.isArray(value));
    return isInPlace && route.paging !== 'none' ? response : { ...response, body: value };
  };

  let opening = plan ? undefined : unwrap(await reading.send(request));
  const isArray = !!opening && Array.isArray(at(opening.body, rows) ?? opening.body);
  if (opening && route.paging === 'none' && Array.isArray(opening.body)) {
    const page = { rows: opening.body, path: [], provesWhole: true };
    return { kind: 'list', pages: checked([page], columns, []) };
  }
  const send = async (outgoing: HttpRequest): Promise<HttpResponse> => {
    const response = opening ?? unwrap(await reading.send(outgoing));
    opening = undefined;
    return response;
  };
  const found = plan ?? (isArray && route.paging !== 'none' ? FOLLOW_LINKS : undefined);
  const paging = found ? { ...found, rows: found.rows ?? rows } : route.paging;
  const reply = await readRoute({ ...route, paging }, request, {
    send,
    first,
    configured: undefined,
  });
  if (reply.kind !== 'list') return reply;
  return { kind: 'list', pages: checked(reply.pages, columns, plan ? [] : sizes) };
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
