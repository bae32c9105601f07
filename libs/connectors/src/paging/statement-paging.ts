import { isJsonObject } from '@bx/contract';
import type { Page } from '@bx/plugin';
import { fieldsAround, valueAt } from './envelope.js';
import type { FetchPage, PageResponse } from './page-facts.js';
import { firstPageUrl, withParameter } from './page-url.js';
import { FOLLOW_LINKS, type PagingPlan } from './paging-plan.js';
import { type FirstPage, readList } from './read-list.js';

const WRAPPER = 'QueryResponse';
const CLAUSES: PagingPlan = {
  style: 'offset',
  position: 'start',
  limit: 'max',
  first: 1,
  size: 1000,
};

/** QuickBooks pages inside its query: `select * from Invoice STARTPOSITION 1 MAXRESULTS 1000`. */
export function pagesOfStatement(
  { url, response }: FirstPage,
  fetchPage: FetchPage,
): AsyncIterable<Page> | undefined {
  const [name, statement] =
    [...url.searchParams].find(([, value]) => /^\s*select\s+(?!count\s*\()/i.test(value)) ?? [];
  if (!name || !statement || !isJsonObject(valueAt(response.body, [WRAPPER]))) return undefined;
  // Code that names a size gets that many rows.
  if (/\bmaxresults\s+\d+\s*(startposition\s+\d+\s*)?$/i.test(statement)) {
    return readList(FOLLOW_LINKS, { url, response: withRowsOnly(response) }, fetchPage);
  }

  const [, query = '', first = 1] =
    /^([^]*?)(?:\sstartposition\s+(\d+))?$/i.exec(statement.trim()) ?? [];
  const plan = { ...CLAUSES, first: Number(first) };
  const fetchByClauses: FetchPage = async ({ searchParams: at }) => {
    const paged = `${query} STARTPOSITION ${at.get('start')} MAXRESULTS ${at.get('max')}`;
    return withRowsOnly(await fetchPage(withParameter(url, name, paged)));
  };
  return (async function* () {
    const start = firstPageUrl(url, plan);
    yield* readList(plan, { url: start, response: await fetchByClauses(start) }, fetchByClauses);
  })();
}

/** Its `totalCount` counts one page, and it leaves an empty array out. */
function withRowsOnly(response: PageResponse): PageResponse {
  if (!isJsonObject(valueAt(response.body, [WRAPPER]))) return response;
  const fields = Object.values(fieldsAround(response.body, [WRAPPER, '']));
  return { headers: {}, body: fields.find((value) => Array.isArray(value)) ?? [] };
}
