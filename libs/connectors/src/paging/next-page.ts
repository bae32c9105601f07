import { isJsonObject, type Json, scalarText } from '@bx/contract';
import { incompleteList, needsPaging } from './list-check.js';
import { isRound, type PageFacts } from './page-facts.js';
import { pageUrl } from './page-url.js';
import type { PagingPlan } from './paging-plan.js';

/** How far the reading of a list has come. */
export interface Progress {
  firstUrl: URL;
  url: URL;
  /** Of the page that was just read. */
  rows: Json[];
  facts: PageFacts;
  pages: number;
  rowCount: number;
  total: number | undefined;
  /** The last page that was asked for by position, and not by a link. */
  window: { url: URL; rowsBefore: number };
}

export interface NextPage {
  url: URL;
  isLink?: boolean;
  /** The same page from one row earlier, where the position counts rows. */
  overlapping?: URL;
}

/** Where the next page is; undefined after the last. A short page is never taken for the last. */
export function nextPage(plan: PagingPlan, progress: Progress): NextPage | undefined {
  const { url, facts } = progress;
  if (facts.hasMore === false) return undefined;

  const followsLinks =
    plan.style === 'link' || plan.style === 'odata' || (plan.style === 'cursor' && !plan.next);
  if (facts.link && followsLinks) return { url: sameOrigin(facts.link, url), isLink: true };
  if (plan.style === 'cursor' || plan.style === 'link') return byCursor(plan, progress);

  return isLast(plan, progress) ? undefined : nextByPosition(plan, progress);
}

export function nextByPosition(
  plan: PagingPlan,
  { firstUrl, rows, pages, rowCount }: Pick<Progress, 'firstUrl' | 'rows' | 'pages' | 'rowCount'>,
): NextPage {
  if (plan.style === 'after') return { url: pageUrl(firstUrl, plan, lastKey(plan, rows)) };
  const after = (passed: number): URL => pageUrl(firstUrl, plan, plan.first + passed);
  if (plan.style === 'page') return { url: after(pages) };
  return { url: after(rowCount), overlapping: after(rowCount - 1) };
}

/** Some systems answer 404 past the last page, so their word that it is the last is taken. */
function isLast(plan: PagingPlan, progress: Progress): boolean {
  const { facts, pages, rows, rowCount, total, url, window } = progress;
  if (rows.length === 0 || facts.hasMore) return rows.length === 0;
  if (total !== undefined) return rowCount >= total;
  if (plan.style === 'odata') {
    // Links lead only as far as `$top`. If they end anywhere else, the list has ended.
    const top = Number(window.url.searchParams.get(plan.limit ?? ''));
    return url !== window.url && rowCount - window.rowsBefore !== top;
  }
  if (facts.namesNext !== undefined) return !facts.namesNext;
  return plan.style === 'page' && plan.first + pages > (facts.pageCount || Infinity);
}

function byCursor(plan: PagingPlan, progress: Progress): NextPage | undefined {
  const { firstUrl, facts, pages, rows, total } = progress;
  const { cursor } = facts;
  if (cursor && plan.style === 'cursor') {
    const url = pageUrl(firstUrl, plan, cursor);
    // A system may echo the cursor that it was asked for, and not name another.
    if (url.href !== progress.url.href) return { url };
    if (rows.length === 0 || progress.rowCount === total) return undefined;
  }

  const isUnexplained =
    plan.style === 'cursor' && cursor === undefined && !plan.next && !plan.declaresNext;
  const mayBeCut = !!facts.continuation || isRound(rows.length) || rows.length >= plan.size;
  const isWhole = progress.rowCount === total;
  if (!isWhole && (cursor || (isUnexplained && pages === 1 && mayBeCut && total === undefined)))
    throw needsPaging('the way to its next page is not clear');
  return undefined;
}

function lastKey({ id = 'id' }: PagingPlan, rows: Json[]): string {
  const last = rows.at(-1);
  const key = isJsonObject(last) ? last[id] : undefined;
  if (key === undefined || key === null) throw incompleteList(`a page's last row has no ${id}`);
  return scalarText(key);
}

/** The request carries our credentials, so it goes nowhere else. */
function sameOrigin(link: string, current: URL): URL {
  const next = URL.parse(link, current.href);
  if (next?.origin === current.origin) return next;
  throw incompleteList('its next page is on another host');
}
