import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { type Page, UpstreamError } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';
import { incompleteList } from '../paging/list-check.js';
import type { PageResponse } from '../paging/page-facts.js';
import { firstPageUrl, sizedFor, withQuery } from '../paging/page-url.js';
import { FOLLOW_LINKS, type PagingPlan } from '../paging/paging-plan.js';
import { readList } from '../paging/read-list.js';
import type { Member, Version } from './metadata/model.js';

/** The annotation under which each row gets its whole key, so that one that comes twice is noticed. */
const ID = '@key';
/** How a service refuses `$top` or `$count`, among other things. */
const UNSUPPORTED = [400, 501];

export interface Collection {
  url: URL;
  version: Version;
  keys: Member[];
  /** 0 leaves the paging to the service. */
  pageSize: number;
  isCountable: boolean;
  first?: number;
  send: (url: URL) => Promise<HttpResponse>;
}

/** Every page of a collection, as the service sent its rows. */
export async function readCollection(collection: Collection): Promise<AsyncIterable<Page>> {
  const { url, version, pageSize: size, isCountable, first } = collection;
  const fetchPage = async (at: URL): Promise<PageResponse> => {
    const response = await collection.send(at);
    return { ...response, body: pageOf(response.body, collection) };
  };
  const byLinks: PagingPlan = { ...FOLLOW_LINKS, rows: 'value', id: ID };
  const start = async (plan: PagingPlan, at: URL): Promise<AsyncIterable<Page>> => {
    const pages = readList(plan, { url: at, response: await fetchPage(at) }, fetchPage);
    return first ? pages : oneAhead(pages);
  };
  if (size === 0 && !isCountable) return start(byLinks, url);

  const counted = isCountable ? withCount(url, version) : url;
  const plan =
    size === 0
      ? byLinks
      : sizedFor({ ...byLinks, style: 'odata', limit: '$top', position: '$skip', size }, first);
  try {
    return await start(plan, firstPageUrl(counted, plan));
  } catch (error) {
    if (!(error instanceof UpstreamError) || !UNSUPPORTED.includes(error.facts.status ?? 0))
      throw error;
    return start(byLinks, url);
  }
}

/** The service works on the next page while this one is masked, recorded and released. */
async function* oneAhead(pages: AsyncIterator<Page, void>): AsyncGenerator<Page> {
  for (let step = await pages.next(); !step.done;) {
    const next = pages.next();
    // It is thrown when its turn comes, if the reader gets that far.
    next.catch(() => undefined);
    yield step.value;
    step = await next;
  }
}

export function withCount(url: URL, version: Version): URL {
  const pair = version === 2 ? '$inlinecount=allpages' : '$count=true';
  return new URL(`${url.href}${url.search ? '&' : '?'}${pair}`);
}

export function totalIn(body: Json): Json | undefined {
  return isJsonObject(body) ? (body['@odata.count'] ?? body['@count'] ?? body.__count) : undefined;
}

/** Either version's page, in one form. */
function pageOf(body: Json, { url, keys }: Collection): JsonObject {
  const page = isJsonObject(body) ? body : { value: body ?? [] };
  const rows = page.value ?? page.results;
  if (!Array.isArray(rows)) throw incompleteList('a page has no rows, not even an empty list');
  for (const row of keys.length > 0 ? rows : []) {
    if (isJsonObject(row)) row[ID] = keyOf(row, keys);
  }
  const total = totalIn(page);
  const link = page['@odata.nextLink'] ?? page['@nextLink'] ?? page.__next;
  return {
    value: rows,
    ...(total !== undefined && { '@odata.count': total }),
    ...(typeof link === 'string' && link && { '@odata.nextLink': ownLink(link, url).href }),
  };
}

function keyOf(row: JsonObject, keys: Member[]): Json {
  const values = keys.map(({ name }) => row[name] ?? null);
  return values.includes(null) ? null : values.length > 1 ? values : (values[0] ?? null);
}

/** Behind a gateway a service names its own inner address, so only the link's query is followed. */
function ownLink(link: string, url: URL): URL {
  const given = URL.parse(link, url.href);
  if (!given?.search) throw incompleteList('the link to its next page has no query');
  const lost = [...url.searchParams].filter(
    ([name]) => !/^[$@]/.test(name) && !given.searchParams.has(name),
  );
  const next = withQuery(url, lost);
  next.search = [given.search, next.search.slice(1)].filter(Boolean).join('&');
  return next;
}
