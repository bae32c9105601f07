import { isJsonObject } from '@bx/json';
import type { Page } from '../connector.js';
import type { HttpResponse } from '../http/upstream.js';
import * as envelope from './envelope.js';
import { incompleteList, ListCheck, SET_PAGING } from './list-check.js';
import { factsOf, type PageFacts, totalFromCount } from './page-facts.js';
import { PageRows } from './page-rows.js';
import type { PagingPlan } from './paging-plan.js';

const MAX_EMPTY_PAGES = 100;

/** For a response that turns out to be a list although its operation declares no paging. */
export const FOLLOW_LINKS: PagingPlan = { style: 'link', first: 0, size: 0 };

export function isList(path: string, { body }: HttpResponse): boolean {
  if (Array.isArray(body)) return true;
  const [rowsKey] = envelope.findRowsPath(body) ?? [];
  return !!rowsKey && isJsonObject(body) && envelope.isEnvelope(path, Object.keys(body), rowsKey);
}

export function firstPageUrl(url: URL, { style, position, first, limit, size }: PagingPlan): URL {
  const sized = limit ? withParameter(url, limit, size) : url;
  return position && style !== 'cursor' ? withParameter(sized, position, first) : sized;
}

/** Yields every page. A short page is never taken for the last: servers cap sizes silently. */
export async function* readList(
  plan: PagingPlan,
  first: { url: URL; response: HttpResponse },
  fetchPage: (url: URL) => Promise<HttpResponse>,
): AsyncGenerator<Page> {
  const check = new ListCheck();
  const pageRows = new PageRows(plan.rows);
  let { url, response } = first;

  for (let pages = 1, emptyPages = 0; ; pages++) {
    const page = pageRows.of(response.body);
    const facts = factsOf(plan, response);
    if (pages === 1) facts.total ??= totalFromCount(plan, response, page.rows.length);
    check.add(page.rows, facts.total);
    yield page;

    const fetched = { url, response, facts, pages, isEmpty: page.rows.length === 0 };
    const next = nextUrl(plan, fetched, check);
    if (!next) return checkIsLast(fetched, check);
    emptyPages = fetched.isEmpty ? emptyPages + 1 : 0;
    if (emptyPages > MAX_EMPTY_PAGES) throw incompleteList('the system keeps sending empty pages');
    url = next;
    response = await fetchPage(url);
  }
}

interface Fetched {
  url: URL;
  response: HttpResponse;
  facts: PageFacts;
  pages: number;
  isEmpty: boolean;
}

function checkIsLast({ facts, pages, isEmpty }: Fetched, check: ListCheck): void {
  const suggestsMore = (facts.namesNext && !isEmpty) || pages < (facts.pageCount ?? 0);
  // A total is better evidence than these hints, and is checked next.
  if (facts.hasMore ?? (suggestsMore && check.total === undefined)) {
    throw incompleteList(`it has more pages. ${SET_PAGING}`);
  }
  check.finish();
}

/** Some systems answer 404 past the last page, so their word that it is the last is taken. */
function isLastByPosition(plan: PagingPlan, fetched: Fetched, check: ListCheck): boolean {
  const { facts, pages, isEmpty } = fetched;
  if (isEmpty || facts.hasMore) return isEmpty;
  if (check.total !== undefined) return check.rowCount >= check.total;
  if (facts.namesNext !== undefined) return !facts.namesNext;
  return plan.style === 'page' && plan.first + pages > (facts.pageCount || Infinity);
}

function nextUrl(plan: PagingPlan, fetched: Fetched, check: ListCheck): URL | undefined {
  const { url, response, facts, pages, isEmpty } = fetched;
  const { position = '' } = plan;
  if (facts.hasMore === false) return undefined;

  if (plan.style === 'offset' || plan.style === 'page') {
    if (isLastByPosition(plan, fetched, check)) return undefined;
    const passed = plan.style === 'page' ? pages : check.rowCount;
    return withParameter(url, position, plan.first + passed);
  }

  if (facts.link && !(plan.style === 'cursor' && plan.next)) return sameOrigin(facts.link, url);

  const cursor = envelope.nextCursorOf(response.body, plan.next);
  if (cursor && plan.style === 'cursor') return withParameter(url, position, cursor);
  const isUnexplained =
    plan.style === 'cursor' && cursor === undefined && !plan.next && !plan.declaresNext;
  if (cursor || (isUnexplained && pages === 1 && !isEmpty && check.total === undefined)) {
    throw incompleteList(`the way to its next page is not clear. ${SET_PAGING}`);
  }
  return undefined;
}

/** The request carries our credentials, so it goes nowhere else. */
function sameOrigin(link: string, current: URL): URL {
  const next = URL.parse(link, current.href);
  if (next?.origin === current.origin) return next;
  throw incompleteList('its next page is on another host');
}

export function withParameter(url: URL, name: string, value: string | number): URL {
  const changed = new URL(url);
  changed.searchParams.set(name, String(value));
  return changed;
}
