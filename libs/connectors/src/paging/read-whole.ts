import type { PagingConfig } from '@bx/config';
import type { Page } from '@bx/plugin';
import { startList } from './first-page.js';
import { factsOf, type PageResponse } from './page-facts.js';
import { type Bounds, type PagingPlan } from './paging-plan.js';
import { readList } from './read-list.js';
import { type Answered, assertNoSignOfMore } from './signs-of-more.js';
import { pagesOfStatement } from './statement-paging.js';
import { planFromResponse } from './undeclared-paging.js';
import { askForAll, rowsAnswered, type Sent } from './unpaged-read.js';

/** A read, with what is known of its paging. Whatever varies between its pages is in the URL. */
export interface Read<Response> {
  /** As its description has it. */
  path: string;
  url: URL;
  plan: PagingPlan | undefined;
  bounds: Bounds;
  /** The connector's setting. */
  configured?: PagingConfig;
  /** Code wants only this many rows. */
  first: number | undefined;
  fetchPage: (url: URL) => Promise<Response>;
}

/** Every page of a list; or the response itself, if it is no list and shows no sign of being cut. */
export async function readWhole<Response extends PageResponse>(
  read: Read<Response>,
  /** The answer to `read.url`, if that has been sent. */
  answer?: Response,
): Promise<{ pages: AsyncIterable<Page> } | Sent<Response>> {
  const { path, url, plan, bounds, fetchPage } = read;
  const declared = plan?.isPresumed ? undefined : plan;
  if (declared?.position || declared?.limit) return readPages(read, declared, answer);

  const response = answer ?? (await fetchPage(url));
  const pages = pagesOfStatement({ url, response }, fetchPage);
  if (pages) return { pages };
  const found =
    declared ?? (await planFromResponse({ path, url, response }, read.configured, fetchPage));
  if (found?.position) return readPages(read, found, response);

  const given = rowsAnswered(path, { url, response }, bounds);
  if (!given)
    return found ? { pages: readList(found, { url, response }, fetchPage) } : { url, response };
  const chained = byUnexplained(found, given, bounds);
  if (chained && !url.searchParams.has(chained.position ?? ''))
    return readPages(read, chained, response);
  const isEnough = !!found && given.rowCount >= (read.first ?? Infinity);
  const sent = isEnough ? { url, response } : await askForAll({ url, response }, bounds, fetchPage);
  const answered = { ...(rowsAnswered(path, sent, bounds) ?? given), isChosen: sent.url === url };
  const assertWhole = (): void => assertNoSignOfMore(answered, bounds);
  if (!found) {
    assertWhole();
    return sent;
  }
  const list = readList(found, sent, fetchPage);
  const { link } = factsOf(found, sent.response, answered.rowsPath);
  return { pages: link || found.next ? list : followedBy(list, assertWhole) };
}

async function readPages<Response extends PageResponse>(
  read: Read<Response>,
  found: PagingPlan,
  answer: Response | undefined,
): Promise<{ pages: AsyncIterable<Page> }> {
  const { fetchPage } = read;
  const { plan, ...first } = await startList(found, read, async (url) =>
    answer && url.href === read.url.href ? answer : fetchPage(url),
  );
  const pages = readList(plan, first, fetchPage);

  // Config may name a size for a read that has no position, and a page of that size is then full.
  const size = { name: plan.limit ?? '', description: '', schema: {}, takesNumbers: true };
  const answered = plan.position ? undefined : rowsAnswered('', first, { size });
  if (!answered || answered.rowCount !== answered.asked) return { pages };
  const { link } = factsOf(plan, first.response, answered.rowsPath);
  return { pages: link ? pages : followedBy(pages, () => assertNoSignOfMore(answered, { size })) };
}

/** A list that names a next cursor, and has a parameter that looks like one, surely takes it there. */
function byUnexplained(
  found: PagingPlan | undefined,
  { response, rowsPath }: Answered,
  { unexplained: position }: Bounds,
): PagingPlan | undefined {
  if (!found || !position) return undefined;
  const plan: PagingPlan = { ...found, style: 'cursor', position };
  const { link, cursor } = factsOf(plan, response, rowsPath);
  return cursor && !link ? plan : undefined;
}

/** Code that wants only the first rows stops before the check, which does not concern it. */
async function* followedBy(pages: AsyncIterable<Page>, check: () => void): AsyncGenerator<Page> {
  yield* pages;
  check();
}
