import { type Page, UpstreamError } from '@bx/plugin';
import { unlessRefused } from './page-errors.js';
import { type FetchPage, rangeOf } from './page-facts.js';
import { FOLLOW_LINKS, type PagingPlan } from './paging-plan.js';
import { type FirstPage, readList } from './read-list.js';

/** Paging keeps its place in a URL. From there this one moves to the `Range` header. */
const POSITION = 'range';
const RANGE_NOT_SATISFIABLE = 416;

/** `Content-Range: 0-14/*` may head a whole list or a part. The next range, or a count, tells which. */
export async function* pagesOfRange(
  plan: PagingPlan,
  { url, response }: FirstPage,
  fetchPage: FetchPage,
): AsyncGenerator<Page> {
  const { unit, first, last, total } = rangeOf(response)!;
  const from = (start: unknown): Record<string, string> => ({
    range: `${unit && `${unit}=`}${String(start)}-`,
  });
  // PostgREST counts when asked, also for a POST, whose `Range` it ignores.
  const counted =
    total === undefined
      ? await unlessRefused(fetchPage(url, { ...from(last), prefer: 'count=exact' }))
      : response;
  const count = counted && rangeOf(counted)?.total;
  const headers = count === undefined ? {} : { 'x-total-count': String(count - first) };
  yield* readList(
    { ...plan, ...FOLLOW_LINKS, style: 'offset', position: POSITION, first, size: Infinity },
    { url, response: { body: response.body, headers } },
    async (page) => {
      const start = page.searchParams.get(POSITION);
      const { body } = await fetchPage(url, page === url ? {} : from(start)).catch(noRowsIfPastEnd);
      return { body, headers: {} };
    },
  );
}

function noRowsIfPastEnd(error: unknown): { body: [] } {
  if (error instanceof UpstreamError && error.facts.status === RANGE_NOT_SATISFIABLE)
    return { body: [] };
  throw error;
}
