import { isJsonObject, type Json } from '@bx/contract';
import type { Bounds } from './bounds.js';
import { findRowsPath, isAside, valueAt } from './envelope.js';
import { unlessRefused } from './page-errors.js';
import { factsOf, type FetchPage, isPageSize, type PageResponse } from './page-facts.js';
import { withParameter } from './page-url.js';
import { FOLLOW_LINKS, isRecord } from './paging-plan.js';
import type { Answered } from './probe-further.js';
import { saysWhole } from './signs-of-more.js';

/** Tried in turn, since a system may refuse a size above a limit that it does not declare. */
const LARGE_SIZES = [10_000, 1000, 100];

export interface Sent<Response> extends Pick<Answered, 'url' | 'asked' | 'hasRoom'> {
  response: Response;
}

/** A read that takes a size but no position is asked again for as many rows as it will give. */
export async function askForAll<Response extends PageResponse>(
  sent: Sent<Response>,
  { size, cap }: Bounds,
  fetchPage: FetchPage<Response>,
): Promise<Sent<Response>> {
  const answered = rowsAnswered('', sent);
  if (!size || !answered || saysWhole(answered)) return sent;
  const { length } = answered.rows;
  const usual = Number(size.schema.default) || 1;
  const { link, total = 0 } = answered.facts;
  if (link || (length < usual && total <= length)) return sent;

  const most = Math.min(size.schema.maximum ?? Infinity, cap ?? Infinity);
  const sizes = most < Infinity ? [Math.min(most, 100_000)] : [...LARGE_SIZES, length + 1];
  let isStrict = false;
  for (const asked of sizes.filter((one) => one >= length)) {
    const url = withParameter(sent.url, size.name, asked);
    const response = await unlessRefused(fetchPage(url));
    isStrict ||= !response;
    if (!response) continue;
    const given = rowsAnswered('', { url, response })?.rows.length ?? 0;
    // A system that refuses large sizes does not cut them, and a cap is seldom far above the default.
    const again = { url, response, asked, hasRoom: isStrict || given > 10 * length };
    // Some systems go back to their default when they are asked for too many.
    const mayHaveReset = given < length || (given === length && !isStrict && isPageSize(length));
    if (!mayHaveReset || (given === length && asked === sizes.at(-1))) return again;
  }
  return sent;
}

/** Undefined if the response is one record, or has no rows. */
export function rowsAnswered(
  path: string,
  sent: Sent<PageResponse>,
  plan = FOLLOW_LINKS,
): Answered | undefined {
  const { body } = sent.response;
  const rowsPath = findRowsPath(body) ?? longestArray(body);
  const rows = rowsPath && valueAt(body, rowsPath);
  if (!rowsPath || !Array.isArray(rows)) return undefined;
  if (isJsonObject(body) && isRecord(path, Object.keys(body))) return undefined;
  return { ...sent, rowsPath, rows, facts: factsOf(plan, sent.response, rowsPath) };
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
