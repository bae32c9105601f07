import type { PagingConfig } from '@bx/config';
import { type JsonObject, parseJson } from '@bx/contract';
import type { Reply } from '@bx/plugin';
import type { HttpRequest, HttpResponse } from '../http/upstream.js';
import { firstPageUrl, sizedFor, withQuery } from '../paging/page-url.js';
import type { PagingPlan } from '../paging/paging-plan.js';
import { readList } from '../paging/read-list.js';
import { planFromResponse } from '../paging/undeclared-paging.js';
import type { Route } from './route.js';
import { toReply } from './to-reply.js';

interface Reading {
  send: (request: HttpRequest) => Promise<HttpResponse>;
  /** The connector's setting. */
  configured: PagingConfig | undefined;
  first: number | undefined;
}

/** Makes a read, and pages through it if it is a list. */
export async function readRoute(
  { paging, path }: Route,
  request: HttpRequest,
  { send, configured, first }: Reading,
): Promise<Reply> {
  if (paging === 'none') return toReply(await send(request), request.url);

  const fetchPage = (url: URL): Promise<HttpResponse> => send(pageRequest(request, url, paging));
  const declared = paging && !paging.isPresumed ? sizedFor(paging, first) : undefined;
  const url = declared ? firstPageUrl(request.url, declared) : request.url;
  const response = await fetchPage(url);
  const found =
    declared ?? (await planFromResponse({ path, url, response }, configured, fetchPage));
  if (!found) return toReply(response, url);

  // A plan that the response revealed starts again, with its own page size.
  const plan = sizedFor(found, first);
  const start = firstPageUrl(request.url, plan);
  const page = {
    url: start,
    response: start.href === url.href ? response : await fetchPage(start),
  };
  return { kind: 'list', pages: readList(plan, page, fetchPage) };
}

/** Paging works on URLs. A search that takes its position in its body gets it moved there. */
function pageRequest(request: HttpRequest, url: URL, plan: PagingPlan | undefined): HttpRequest {
  const pairs = [...url.searchParams];
  const moved = pairs.filter(([name]) => plan?.inBody?.includes(name));
  if (moved.length === 0) return { ...request, url };

  const body = parseJson(String(request.body ?? '{}')) as JsonObject;
  for (const [name, text] of moved) {
    const isCursor = name === plan?.position && plan.style === 'cursor';
    body[name] = !isCursor && /^(0|[1-9]\d*)$/.test(text) ? parseJson(text) : text;
  }
  return {
    ...request,
    url: withQuery(
      url,
      pairs.filter((pair) => !moved.includes(pair)),
    ),
    headers: { 'content-type': 'application/json', ...request.headers },
    body: JSON.stringify(body),
  };
}
