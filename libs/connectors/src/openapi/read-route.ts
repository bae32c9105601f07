import type { PagingConfig } from '@bx/config';
import { isJsonObject, type JsonObject, parseJson } from '@bx/contract';
import { type Reply, UpstreamError } from '@bx/plugin';
import type { HttpRequest, HttpResponse } from '../http/upstream.js';
import { incompleteList } from '../paging/list-check.js';
import { PageErrors } from '../paging/page-errors.js';
import type { FetchPage } from '../paging/page-facts.js';
import { withQuery } from '../paging/page-url.js';
import { withPagingFields } from '../paging/paging-fields.js';
import { readWhole } from '../paging/read-whole.js';
import { isWebPage } from '../write-replies.js';
import { planOf, type Route } from './route.js';
import { toReply } from './to-reply.js';

interface Reading {
  send: (request: HttpRequest) => Promise<HttpResponse>;
  /** The connector's setting. */
  configured: PagingConfig | undefined;
  first: number | undefined;
}

/** Makes a read, and pages through it if it is a list. */
export async function readRoute(
  route: Route,
  request: HttpRequest,
  { send, configured, first }: Reading,
): Promise<Reply> {
  const { paging: plan, path, bounds = {} } = route;
  const fetchPage: FetchPage<HttpResponse> = async (url, more) => {
    const page = pageRequest(route, request, url);
    return asDeclared(route, await send({ ...page, headers: { ...more, ...page.headers } }));
  };
  if (plan === 'none') return toReply(await fetchPage(request.url), request.url);

  const [url, given] = [request.url, argumentsIn(route, request)];
  const whole = await readWhole({ path, url, plan, bounds, configured, first, given, fetchPage });
  return 'pages' in whole
    ? { kind: 'list', pages: whole.pages }
    : toReply(whole.response, whole.url);
}

/** A gateway or a sign-in service may answer in the system's place, under HTTP 200. */
function asDeclared({ operation, reply, paging }: Route, response: HttpResponse): HttpResponse {
  const { body, bytes, status } = response;
  if (isWebPage(bytes?.toString('utf8', 0, 2000) ?? body) && !/html|xml|\*/.test(reply.accept)) {
    const message = `${operation.name} was answered with a web page, not with data. Check the connector's \`auth\` and \`baseUrl\``;
    throw new UpstreamError(message, { status, mayHaveActed: false });
  }
  if (!operation.returns.list || paging) return response;
  if (bytes || typeof body === 'string')
    throw incompleteList('the system did not answer with JSON');
  if (isJsonObject(body)) new PageErrors().check(body, ['']);
  return { ...response, body: body ?? [] };
}

function argumentsIn(route: Route, { url, body, headers }: HttpRequest): JsonObject {
  const fields = body && /json/.test(headers['content-type'] ?? '') && parseJson(String(body));
  const given: JsonObject = isJsonObject(fields) ? fields : {};
  for (const name of route.pagingInHeaders ?? [])
    given[name] ??= headers[name.toLowerCase()] ?? null;
  return { ...given, ...Object.fromEntries(url.searchParams) };
}

/** A read that takes its position in its body or a header gets it moved there. */
function pageRequest(route: Route, request: HttpRequest, url: URL): HttpRequest {
  const pairs = [...url.searchParams];
  const [fields = [], inHeaders = []] = [route.pagingInBody, route.pagingInHeaders].map((names) =>
    pairs.filter(([name]) => names?.includes(name)),
  );
  const query = pairs.filter((pair) => !fields.includes(pair) && !inHeaders.includes(pair));
  if (query.length === pairs.length) return { ...request, url };

  const headers = { ...request.headers };
  for (const [name, value] of inHeaders) headers[name.toLowerCase()] = value;
  const page = { ...request, url: withQuery(url, query), headers };
  if (fields.length === 0) return page;
  headers['content-type'] ??= 'application/json';
  const body = withPagingFields(parseJson(String(request.body ?? '{}')), fields, planOf(route));
  return { ...page, body: JSON.stringify(body) };
}
