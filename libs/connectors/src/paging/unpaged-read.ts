import { isJsonObject, type Json } from '@bx/contract';
import { findRowsPath, isAside, valueAt, wholeNumber } from './envelope.js';
import { unlessRefused } from './page-errors.js';
import { factsOf, type FetchPage, type PageResponse } from './page-facts.js';
import { withParameter } from './page-url.js';
import { type Bounds, FOLLOW_LINKS, isRecord } from './paging-plan.js';
import { type Answered, saysWhole } from './signs-of-more.js';

/** Tried in turn, since a system may refuse a size above a limit that it does not declare. */
const LARGE_SIZES = [10_000, 1000, 100];

export interface Sent<Response> {
  url: URL;
  response: Response;
}

/** A read that takes a size but no position is asked again for as many rows as it will give. */
export async function askForAll<Response extends PageResponse>(
  sent: Sent<Response>,
  { size }: Bounds,
  fetchPage: (...request: Parameters<FetchPage>) => Promise<Response>,
): Promise<Sent<Response>> {
  const answered = rowsAnswered('', sent, {});
  if (!size || !answered || sent.url.searchParams.has(size.name) || saysWhole(answered))
    return sent;
  const { rowCount, rowsPath } = answered;
  const isBelowDefault = rowCount < (Number(size.schema.default) || 1);
  const { link, total = 0 } = factsOf(FOLLOW_LINKS, sent.response, rowsPath);
  if (link || (isBelowDefault && total <= rowCount)) return sent;

  const { maximum } = size.schema;
  for (const asked of maximum ? [Math.min(maximum, 100_000)] : LARGE_SIZES) {
    if (asked < rowCount) break;
    const url = withParameter(sent.url, size.name, asked);
    const response = await unlessRefused(fetchPage(url));
    if (response) return { url, response };
  }
  return sent;
}

/** Undefined if the response is one record, or has no rows. */
export function rowsAnswered(
  path: string,
  { url, response }: Sent<PageResponse>,
  { size }: Bounds,
): Answered | undefined {
  const { body } = response;
  const rowsPath = findRowsPath(body) ?? longestArray(body);
  const rows = rowsPath && valueAt(body, rowsPath);
  if (!rowsPath || !Array.isArray(rows)) return undefined;
  if (isJsonObject(body) && isRecord(path, Object.keys(body))) return undefined;
  const asked = wholeNumber(url.searchParams.get(size?.name ?? ''));
  return { response, rowsPath, rowCount: rows.length, asked };
}

/** Rows under names that bx does not know, at the top or two objects down. */
function longestArray(body: Json, depth = 3): string[] | undefined {
  if (!isJsonObject(body) || depth === 0 || 'id' in body) return undefined;
  const paths = Object.entries(body).flatMap(([key, value]) => {
    const inner = Array.isArray(value) ? [] : longestArray(value, depth - 1);
    return inner && !isAside(key) ? [[key, ...inner]] : [];
  });
  const lengthAt = (path: string[]): number => (valueAt(body, path) as Json[]).length;
  return paths.sort((a, b) => lengthAt(b) - lengthAt(a))[0];
}
