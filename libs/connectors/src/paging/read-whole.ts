import type { PagingConfig } from '@bx/config';
import type { Json } from '@bx/contract';
import type { Page } from '@bx/plugin';
import { echoedOffsetOf, fieldsAround, metaOf } from './envelope.js';
import { startList } from './first-page.js';
import { factsOf, type FetchPage, type PageResponse, rangeOf } from './page-facts.js';
import { totalsOwnPage } from './page-total.js';
import type { PagingPlan } from './paging-plan.js';
import { type Answered, givenTo, type Probing } from './probe-further.js';
import { pagesOfRange } from './range-paging.js';
import { readList } from './read-list.js';
import { assertNoNextPage, assertNoSignOfMore, saysWhole } from './signs-of-more.js';
import { pagesOfStatement } from './statement-paging.js';
import { planFromResponse } from './undeclared-paging.js';
import { askForAll, rowsAnswered, type Sent } from './unpaged-read.js';

/** A read, with what is known of its paging. Whatever varies between its pages is in the URL. */
export interface Read<Response extends PageResponse> extends Probing {
  /** As its description has it. */
  path: string;
  url: URL;
  plan: PagingPlan | undefined;
  /** The connector's setting. */
  configured?: PagingConfig;
  /** Code wants only this many rows. */
  first: number | undefined;
  fetchPage: FetchPage<Response>;
}

type Whole<Response> = { pages: AsyncIterable<Page>; response?: Response } | Sent<Response>;

/** Every page of a list; or the response itself, if it is no list and shows no sign of being cut. */
export async function readWhole<Response extends PageResponse>(
  read: Read<Response>,
  /** The answer to `read.url`, if that has been sent. */
  answer?: Response,
  known: Pick<PageResponse, 'totalsOwnPage'> = {},
): Promise<Whole<Response>> {
  const seen = (response: Response): Response => {
    const meta = metaOf(response.body);
    const rows = meta && { meta, body: (response.body as Json[]).find(Array.isArray) ?? [] };
    return { ...response, ...rows, ...known };
  };
  const fetchPage: FetchPage<Response> = async (...page) => seen(await read.fetchPage(...page));
  return readByEvidence({ ...read, fetchPage }, answer && seen(answer));
}

async function readByEvidence<Response extends PageResponse>(
  read: Read<Response>,
  answer: Response | undefined,
): Promise<Whole<Response>> {
  const { path, url, plan, bounds, fetchPage } = read;
  const declared = plan?.isPresumed ? undefined : plan;
  if (declared?.position || declared?.limit) return readPages(read, declared, answer);

  const response = answer ?? (await fetchPage(url));
  const pages = pagesOfStatement({ url, response }, fetchPage);
  if (pages) return { pages };
  const found =
    declared ?? (await planFromResponse({ path, url, response }, read.configured, fetchPage));
  if (found?.position) return readPages(read, found, response);

  const opening = { url, response };
  const answered = rowsAnswered(path, opening, found);
  if (!answered && !found) assertNoNextPage(path, response);
  if (!answered) return found ? { pages: readList(found, opening, fetchPage) } : opening;
  if (await totalsOwnPage(answered, found, read))
    return readWhole(read, response, { totalsOwnPage: true });
  const { length } = answered.rows;
  const chosen = bounds.size && givenTo(read.given, bounds.size.name);
  if (found && Number(chosen) !== length && !saysWhole(answered)) {
    const shown = planFromPage(found, answered, read);
    if (shown) return readPages(read, shown, response);
    if (rangeOf(response) && !answered.facts.link)
      return { pages: pagesOfRange(found, opening, fetchPage) };
  }

  const isEnough = chosen !== undefined || (!!found && length >= (read.first ?? Infinity));
  const sent = isEnough ? opening : await askForAll(opening, bounds, fetchPage);
  const last = rowsAnswered(path, sent, found) ?? answered;
  const assertWhole = (): Promise<void> => assertNoSignOfMore(last, read);
  if (!found) return assertWhole().then(() => sent);
  const list = readList(found, sent, fetchPage);
  return { ...sent, pages: last.facts.link || found.next ? list : followedBy(list, assertWhole) };
}

async function readPages<Response extends PageResponse>(
  read: Read<Response>,
  found: PagingPlan,
  answer: Response | undefined,
): Promise<Whole<Response>> {
  const { fetchPage } = read;
  const { plan, ...first } = await startList(found, read, async (url) =>
    answer && url.href === read.url.href ? answer : fetchPage(url),
  );
  const answered = rowsAnswered('', first, plan);
  if (answered && (await totalsOwnPage(answered, plan, read)))
    return readWhole(read, answer, { totalsOwnPage: true });
  const pages = readList(plan, first, fetchPage);

  // Config may name a size for a read that has no position, and a page of that size is then full.
  const cap = plan.firstSize ?? plan.size;
  if (plan.position || answered?.rows.length !== cap || answered.facts.link) return { pages };
  const capped = { bounds: { cap }, given: {}, fetchPage };
  return { pages: followedBy(pages, () => assertNoSignOfMore(answered, capped)) };
}

/** A page may show how to go on where the description does not. */
function planFromPage(
  found: PagingPlan,
  { response, rowsPath, rows }: Answered,
  { bounds: { unexplained }, given }: Read<PageResponse>,
): PagingPlan | undefined {
  const byCursor: PagingPlan = { ...found, style: 'cursor', position: unexplained?.name };
  const { link, cursor, total = 0 } = factsOf(byCursor, response, rowsPath);
  if (link || (unexplained && givenTo(given, unexplained.name) !== undefined)) return undefined;
  // A list that names a next cursor, and has a parameter that looks like one, surely takes it there.
  if (cursor && unexplained && unexplained.takes !== 'start') return byCursor;

  // SCIM and Jira echo their offset under its parameter's name. The total will show if that works.
  const [position, first] = echoedOffsetOf(fieldsAround(response.body, rowsPath)) ?? [];
  if (first === undefined || total <= rows.length) return undefined;
  return { ...found, style: 'offset', position, first, size: rows.length };
}

/** Code that wants only the first rows stops before the check, which does not concern it. */
async function* followedBy(
  pages: AsyncIterable<Page>,
  check: () => Promise<void>,
): AsyncGenerator<Page> {
  yield* pages;
  await check();
}
