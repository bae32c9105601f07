import type { Json } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import type { Unexplained } from './bounds.js';
import { valueAt, wholeNumber } from './envelope.js';
import { guessKey, identityOf } from './list-check.js';
import type { FetchPage } from './page-facts.js';
import { PageRows } from './page-rows.js';
import { withParameter } from './page-url.js';
import type { Answered } from './signs-of-more.js';

const SMALLEST_CAP = 5;
/** A number above this is a time, and no row's position. */
const LARGEST_POSITION = 100_000_000;
/** Past the first row, whether positions count from 0 or from 1. */
const STEP = 2;

/**
 * Moves a parameter that may page, and compares the answers. A new row shows that there is `more`.
 * If the list only loses its first rows, it is `whole`. Any other answer shows nothing.
 */
export async function probeFurther(
  { url, rows, rowsPath }: Answered,
  { name, takes, end }: Unexplained,
  given: Json,
  fetchPage: FetchPage,
): Promise<'more' | 'whole' | undefined> {
  const [start, chosenEnd] = [name, end ?? ''].map((one) => givenTo(given, one));
  const from = start === undefined ? 0 : (wholeNumber(start) ?? Infinity);
  // What code passed to `page_id` is a filter, which another value would replace.
  const isOpen = takes === 'start' ? from < LARGEST_POSITION : start === undefined;
  if (takes === 'token' || !isOpen || rows.length < SMALLEST_CAP) return undefined;

  const key = guessKey(rows[0], rowsPath.at(-1));
  const known = rows.map((row) => identityOf(row, key));
  const places = new Map(known.map((id, place) => [id, place]));
  const isWindow = end && takes !== 'key' && chosenEnd === undefined;
  const wide = isWindow ? withParameter(url, end, from + rows.length + 2 * STEP) : url;
  /** Where each row of the answer was in the list, or -1. */
  const placesAt = async (value: string | number): Promise<number[] | undefined> => {
    const found = await rowsAt(withParameter(wide, name, value), rowsPath, fetchPage);
    return found?.map((row) => places.get(identityOf(row, key)) ?? -1);
  };

  if (takes === 'key' && valueAt(rows[0] ?? null, [key]) === undefined) return undefined;
  const moved = await placesAt(takes === 'key' ? known.at(-1)! : from + STEP);
  if (!moved) return undefined;
  const isShifted = moved[0] === STEP || moved[0] === STEP - 1;
  if (takes === 'start' && !isShifted) return undefined;
  if (moved.includes(-1)) return 'more';
  const dropped = rows.length - moved.length;
  if (dropped <= 0 || moved.some((place, at) => place !== dropped + at)) return undefined;
  if (isShifted) return 'whole';
  // It went past the end, and may have jumped over a page, or over rows before the first.
  const between = await placesAt(takes === 'key' ? 0 : 1);
  return between && (between.includes(-1) ? 'more' : 'whole');
}

/** A field within a body is named by its path, and a query's parameter may have a dot of its own. */
export function givenTo(given: Json, name: string): Json | undefined {
  return valueAt(given, [name]) ?? valueAt(given, name.split('.')) ?? undefined;
}

/** A filter may answer a value that makes no sense to it with any error. */
async function rowsAt(url: URL, path: string[], fetchPage: FetchPage): Promise<Json[] | undefined> {
  try {
    return new PageRows({ rows: path.join('.') }).of((await fetchPage(url)).body).rows;
  } catch (error) {
    if (!(error instanceof UpstreamError) || error.facts.isTransient) throw error;
    return undefined;
  }
}
