import { isJsonObject } from '@bx/json';
import type { Page } from '../connector.js';
import type { HttpResponse } from '../http/upstream.js';
import * as envelope from './envelope.js';
import { incompleteList, ListCheck } from './list-check.js';
import type { PagingPlan } from './paging-plan.js';

const MAX_EMPTY_PAGES = 100;
const SET_PAGING = "Set the connector's `paging`";

/** For a response that turns out to be a list although its operation declares no paging. */
export const FOLLOW_LINKS: PagingPlan = { style: 'link', first: 0, size: 0 };

export function isList({ body }: HttpResponse): boolean {
  if (Array.isArray(body)) return true;
  const [rowsKey] = envelope.findRowsPath(body) ?? [];
  return !!rowsKey && isJsonObject(body) && envelope.isEnvelope(Object.keys(body), rowsKey);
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
  let { url, response } = first;

  for (let pages = 1, emptyPages = 0; ; pages++) {
    const page = rowsOf(plan, response);
    check.add(page.rows, envelope.totalOf(response.body, plan.total));
    yield page;

    const next = nextUrl(plan, { url, response, pages, isEmpty: page.rows.length === 0 }, check);
    if (!next) break;
    emptyPages = page.rows.length === 0 ? emptyPages + 1 : 0;
    if (emptyPages > MAX_EMPTY_PAGES) throw incompleteList('the system keeps sending empty pages');
    url = next;
    response = await fetchPage(url);
  }
  if (envelope.hasMore(response.body)) throw incompleteList(`it has more pages. ${SET_PAGING}`);
  check.finish();
}

function rowsOf(plan: PagingPlan, { body }: HttpResponse): Page {
  const configured = plan.rows && !Array.isArray(body) && envelope.splitPath(body, plan.rows);
  const path = configured || envelope.findRowsPath(body);
  const rows = path && envelope.valueAt(body, path);
  if (Array.isArray(rows) && path) return { rows, path };
  throw incompleteList(`a page has no ${plan.rows ?? 'clear'} array of rows. ${SET_PAGING}`);
}

interface Fetched {
  url: URL;
  response: HttpResponse;
  pages: number;
  isEmpty: boolean;
}

function nextUrl(plan: PagingPlan, fetched: Fetched, check: ListCheck): URL | undefined {
  const { url, response, pages, isEmpty } = fetched;
  const { position = '' } = plan;
  const more = envelope.hasMore(response.body);
  if (more === false) return undefined;

  if (plan.style === 'offset' || plan.style === 'page') {
    if (isEmpty || (check.rowCount >= (check.total ?? Infinity) && !more)) return undefined;
    return withParameter(
      url,
      position,
      plan.style === 'page' ? plan.first + pages : check.rowCount,
    );
  }

  const configuredLink = plan.style === 'link' ? plan.next : undefined;
  const link = envelope.nextLinkOf(response.body, response.link, configuredLink);
  if (link && !(plan.style === 'cursor' && plan.next)) return sameOrigin(link, url);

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

function withParameter(url: URL, name: string, value: string | number): URL {
  const changed = new URL(url);
  changed.searchParams.set(name, String(value));
  return changed;
}
