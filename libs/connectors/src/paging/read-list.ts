import type { Page } from '@bx/plugin';
import { incompleteList, ListCheck, needsPaging } from './list-check.js';
import { nextPage, type Progress } from './next-page.js';
import { factsOf, type FetchPage, type PageResponse, totalFromCount } from './page-facts.js';
import { PageRows } from './page-rows.js';
import { type FetchedPage, PageTurner } from './page-turner.js';
import type { PagingPlan } from './paging-plan.js';

const MAX_EMPTY_PAGES = 100;

export interface FirstPage {
  url: URL;
  response: PageResponse;
}

/** Yields every page, and throws as soon as the list is known to be short or doubled. */
export async function* readList(
  planned: PagingPlan,
  first: FirstPage,
  fetchPage: FetchPage,
): AsyncGenerator<Page> {
  const plan = { ...planned };
  const check = new ListCheck(plan.id);
  const pageRows = new PageRows(plan);
  const turner = new PageTurner(fetchPage, pageRows, check);
  let fetched: FetchedPage = { ...first, page: pageRows.of(first.response.body) };
  let window = { url: first.url, rowsBefore: 0 };
  /** The system led to this page itself, by a link or a cursor. */
  let isChained = false;

  for (let pages = 1, emptyPages = 0; ; pages++) {
    const { url, response, page } = fetched;
    const { rows } = page;
    if (response.bytes) throw incompleteList('the system answered with a file');
    const facts = factsOf(plan, response, page.path);
    if (pages === 1) facts.total ??= totalFromCount(plan, facts, rows.length);
    check.add(page, facts.total);
    const { rowCount, total } = check;
    const endsChain = isChained && !facts.link && !facts.cursor;
    yield { ...page, provesWhole: total === rowCount || facts.hasMore === false || endsChain };

    const progress = { firstUrl: first.url, url, rows, facts, pages, rowCount, total, window };
    const next = nextPage(plan, progress);
    if (!next) return checkIsLast(progress, check);
    emptyPages = rows.length === 0 ? emptyPages + 1 : 0;
    if (emptyPages > MAX_EMPTY_PAGES) throw incompleteList('the system keeps sending empty pages');

    isChained = !!next.isLink || plan.style === 'cursor';
    fetched = await turner.turn(plan, fetched, next);
    if (fetched.countsFromOne) plan.first = 1;
    if (facts.hasMore && fetched.response.body === null)
      throw incompleteList('the system promised another page, and sent nothing. Try again');
    if (!next.isLink)
      window = { url: fetched.url, rowsBefore: rowCount - (fetched.overlaps ? 1 : 0) };
  }
}

function checkIsLast({ facts, pages, rows, total }: Progress, check: ListCheck): void {
  const suggestsMore = (facts.namesNext && rows.length > 0) || pages < (facts.pageCount ?? 0);
  // A total is better evidence than these hints, and is checked next.
  if (facts.hasMore ?? (suggestsMore && total === undefined))
    throw needsPaging('it has more pages');
  check.finish();
}
