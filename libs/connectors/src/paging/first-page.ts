import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type Json } from '@bx/contract';
import { fieldsAround, findRowsPath, isFirstPage, splitPath, valueAt } from './envelope.js';
import { placesIn } from './list-check.js';
import { unlessRefused } from './page-errors.js';
import {
  factsOf,
  type FetchPage,
  isRound,
  type PageResponse,
  totalFromCount,
} from './page-facts.js';
import { PageRows } from './page-rows.js';
import { firstPageUrl, sizedFor, withoutParameter, withParameter } from './page-url.js';
import type { PagingPlan } from './paging-plan.js';
import type { FirstPage } from './read-list.js';

type Start = FirstPage & { plan: PagingPlan };

/** Each operation's first page number, once its system has shown it. */
const firstNumbers = new WeakMap<PagingPlan, number>();

/** Fetches a list's first page, and corrects the plan where its description left something unsaid. */
export async function startList(
  declared: PagingPlan,
  { url: base, first: wanted }: { url: URL; first: number | undefined },
  fetchPage: FetchPage,
): Promise<Start> {
  const known = firstNumbers.get(declared);
  const plan = { ...sizedFor(declared, wanted), first: known ?? declared.first };
  const url = firstPageUrl(base, plan);
  if (!plan.isFirstGuessed || known !== undefined) {
    return withCursorIfAny({ plan, url, response: await fetchPage(url) });
  }

  const response = await unlessRefused(fetchPage(url));
  if (plan.style === 'offset') return fromOneIfNeeded({ plan, url }, response, fetchPage);
  if (!response) {
    // A short list that counts from 0 has no page 1.
    const fromZero = await probe({ plan, url }, [], fetchPage);
    return fromZero?.plan.first === 0 ? fromZero : { plan, url, response: await fetchPage(url) };
  }
  const start = { plan, url, response };
  const { rows, path } = new PageRows(plan).of(response.body);
  const facts = factsOf(plan, response, path);
  const total = facts.total ?? totalFromCount(plan, facts, rows.length);
  if (total === rows.length || isFirstPage(fieldsAround(response.body, path))) return start;

  const probed = await probe(start, rows, fetchPage).catch((error: unknown) => {
    // Otherwise the total will show it if a page is missing.
    if (total === undefined) throw error;
  });
  if (probed && rows.length > 1) firstNumbers.set(declared, probed.plan.first);
  return probed?.plan.first === 0 ? probed : start;
}

/** At 0, a list that counts from 1 may have an error, nothing, or its last row. */
async function fromOneIfNeeded(
  { plan, url }: Omit<Start, 'response'>,
  atZero: PageResponse | undefined,
  fetchPage: FetchPage,
): Promise<Start> {
  const rowsOf = ({ body }: PageResponse): Json[] => new PageRows(plan).of(body).rows;
  const [row, other] = atZero ? rowsOf(atZero) : [];
  if (atZero && (other !== undefined || plan.firstSize === 1))
    return withCursorIfAny({ plan, url, response: atZero });

  const second = withParameter(url, plan.position ?? '', 1);
  const response = await (atZero ? unlessRefused(fetchPage(second)) : fetchPage(second));
  const rows = response ? rowsOf(response) : [];
  const hasRow = row === undefined ? rows.length > 0 : isDeepStrictEqual(row, rows.at(-1));
  if (atZero && !hasRow) return { plan, url, response: atZero };
  return { plan: { ...plan, first: 1 }, url: second, response: response! };
}

/** An `offset` that comes back as a word is a cursor, and a short list comes without one. */
function withCursorIfAny(start: Start): Start {
  const { plan, response } = start;
  const { style, position = '', isText } = plan;
  if (style !== 'offset') return start;
  const next = [position, `next_${position}`, `next_page.${position}`].find((path) => {
    const echo = valueAt(response.body, splitPath(response.body, path));
    return typeof echo === 'string' && /\D/.test(echo);
  });
  const asCursor: Start = { ...start, plan: { ...plan, style: 'cursor', next: next ?? position } };
  if (next) return asCursor;
  if (!isText || !isJsonObject(response.body) || Object.keys(response.body).length > 1)
    return start;
  const { length } = new PageRows(plan).of(response.body).rows;
  return isRound(length) || length >= (plan.firstSize ?? plan.size) ? start : asCursor;
}

/** Without a number, a system gives its first page. If that is not page 1, it counts from 0. */
async function probe(
  { plan, url: pageOneUrl }: Omit<Start, 'response'>,
  pageOne: Json[],
  fetchPage: FetchPage,
): Promise<Start | undefined> {
  const { position = '' } = plan;
  for (const url of [
    withoutParameter(pageOneUrl, position),
    withParameter(pageOneUrl, position, 0),
  ]) {
    const response = await unlessRefused(fetchPage(url));
    const body = response?.body ?? null;
    const path = findRowsPath(body) ?? splitPath(body, plan.rows ?? '');
    if (!response || !Array.isArray(valueAt(body, path))) continue;

    const { rows } = new PageRows(plan).of(body);
    if (rows.length === 0 && pageOne.length > 0) return undefined;
    const shared = placesIn(pageOne, rows, plan.id ?? 'id').filter((place) => place >= 0).length;
    const isPageOne = shared > Math.min(rows.length, pageOne.length) / 2;
    return { plan: { ...plan, first: isPageOne ? 1 : 0 }, url, response };
  }
  return undefined;
}
