import { isJsonObject, type Json } from '@bx/contract';
import { type Reply, UpstreamError } from '@bx/plugin';
import type { HttpRequest, HttpResponse } from '../http/upstream.js';
import { namesOneRecord, plainName, WRAPPERS } from '../paging/envelope.js';
import { failureWithin, isWebPage } from '../write-replies.js';
import type { Route } from './route.js';
import { hasType, type Shape } from './schema-shapes.js';
import { toReply } from './to-reply.js';

/** Refusals of a request as a whole, before any of its items is looked at. */
const REFUSED_UNREAD = [401, 405, 413, 415, 429];
const NO_CONTENT = [202, 204, 205];
const BATCH_NAME = /batch|bulk|import|many/i;
const ITEMS_NAME = /^(requests|operations|records|entries|inputs|data|value)$/i;

interface Writing {
  connector: string;
  body: Json | undefined;
  send: (request: HttpRequest) => Promise<HttpResponse>;
}

/** Makes a write. It returns only on a success, and its error says whether the system may have acted. */
export async function writeRoute(
  route: Route,
  request: HttpRequest,
  { connector, body, send }: Writing,
): Promise<Reply> {
  try {
    const response = await send(request);
    const { status } = response;
    const failure = failureWithin(response.body, body, Object.keys(route.reply.shape.properties));
    if (failure) {
      const message = `The ${connector} system answered with an error inside HTTP ${status}`;
      throw new UpstreamError(message, {
        status,
        body: response.body,
        mayHaveActed: failure.mayHaveActed || status === 201 || status === 202,
      });
    }
    if (!isAsDeclared(route, response)) {
      const message = `The ${connector} system answered HTTP ${status}, but not with the reply that it declares`;
      throw new UpstreamError(message, { status, mayHaveActed: true });
    }
    return toReply(response, request.url);
  } catch (error) {
    if (!(error instanceof UpstreamError) || !error.facts.status) throw error;
    const { status, body: answer } = error.facts;
    const mayBePartial = isBatch(route, body) && !REFUSED_UNREAD.includes(status);
    if (!mayBePartial && !isWebPage(answer)) throw error;
    throw new UpstreamError(error.message, { ...error.facts, mayHaveActed: true }, error.code);
  }
}

function isAsDeclared({ reply }: Route, { status, body, isJson, bytes }: HttpResponse): boolean {
  if (isWebPage(bytes?.toString('utf8', 0, 2000) ?? body)) {
    return reply.accept.includes('html') && !/type=["']?password/i.test(JSON.stringify(body));
  }
  if (reply.kind !== 'json' || (body === null && NO_CONTENT.includes(status))) return true;
  const { shape } = reply;
  const isObject = hasType(shape, 'object') || Object.keys(shape.properties).length > 0;
  if (!isObject && !hasType(shape, 'array')) return true;
  if (!isJson) return false;
  if (body === null) return shape.required.length === 0;
  return isObject ? resembles(body, shape) : Array.isArray(body) || holdsArray(body);
}

/** Descriptions overstate what is required, and often leave out the object around a reply. */
function resembles(body: Json, shape: Shape): boolean {
  if (!isJsonObject(body)) return Array.isArray(body) && shape.choices.length > 0;
  return (
    shape.required.length === 0 ||
    shape.required.some((name) => Object.hasOwn(body, name)) ||
    WRAPPERS.some((key) => isJsonObject(body[key]) && resembles(body[key], shape))
  );
}

function holdsArray(body: Json): boolean {
  return isJsonObject(body) && Object.values(body).some((value) => Array.isArray(value));
}

/** Several records in one request, of which a system may apply some and refuse the rest. */
function isBatch({ path, importedName }: Route, body: Json | undefined): boolean {
  const isSeveral = (value: Json | undefined): boolean => Array.isArray(value) && value.length > 1;
  if (!isJsonObject(body)) return isSeveral(body) || BATCH_NAME.test(path);
  // The lines of one order stand or fall with it.
  if (namesOneRecord(path)) return false;
  const collection = plainName(path.split('/').at(-1) ?? '');
  const holdsItems = (key: string): boolean =>
    Object.keys(body).length === 1 ||
    BATCH_NAME.test(`${path} ${importedName}`) ||
    ITEMS_NAME.test(key) ||
    plainName(key) === collection;
  return Object.entries(body).some(([key, value]) => isSeveral(value) && holdsItems(key));
}
