import { type Json, type JsonObject, scalarText } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import type { Bounds } from './bounds.js';
import { valueAt, wholeNumber } from './envelope.js';
import { guessKey, placesIn } from './list-check.js';
import type { FetchPage, PageFacts, PageResponse } from './page-facts.js';
import { PageRows } from './page-rows.js';
import { withParameter } from './page-url.js';

const SMALLEST_CAP = 5;
/** A number above this is a time, and no row's position. */
const LARGEST_POSITION = 100_000_000;
/** Past the first row, whether positions count from 0 or from 1. */
const STEP = 2;

export interface Answered {
  url: URL;
  response: PageResponse;
  rowsPath: string[];
  rows: Json[];
  facts: PageFacts;
  /** The size that the request named. */
  asked?: number;
  /** The system has shown that it heeds sizes above this list's length. */
  hasRoom?: boolean;
}

export interface Probing {
  bounds: Bounds;
  /** What code passed, by the names that paging knows its parameters under. */
  given: JsonObject;
  fetchPage: FetchPage;
}

/**
 * Moves a parameter that may page, and compares the answers. A new row shows that there is `more`.
 * If the list only loses its first rows, it is `whole`. Any other answer shows nothing.
 */
export async function probeFurther(
  answered: Answered,
  { bounds: { unexplained }, given, fetchPage }: Probing,
): Promise<'more' | 'whole' | undefined> {
  if (!unexplained) return undefined;
  const [{ url, rows, rowsPath }, { name, takes, end }] = [answered, unexplained];
  const [start, chosenEnd] = [name, end ?? ''].map((one) => givenTo(given, one));
  const from = start === undefined ? 0 : (wholeNumber(start) ?? Infinity);
  // What code passed to `page_id` is a filter, which another value would replace.
  const isOpen = takes === 'start' ? from < LARGEST_POSITION : start === undefined;
  if (takes === 'token' || !isOpen || rows.length < SMALLEST_CAP) return undefined;

  const isWindow = end && takes !== 'key' && chosenEnd === undefined;
  const wide = isWindow ? withParameter(url, end, from + rows.length + 2 * STEP) : url;
  const placesAt = (value: string | number): Promise<number[] | undefined> =>
    placesOf(fetchPage(withParameter(wide, name, value)), answered);

  const lastKey = valueAt(rows.at(-1) ?? null, [guessKey(rows[0], rowsPath.at(-1))]);
  if (takes === 'key' && lastKey === undefined) return undefined;
  const moved = await placesAt(takes === 'key' ? scalarText(lastKey ?? '') : from + STEP);
  // An error may mean that it went past the last page, and over another.
  if (!moved) return takes === 'counter' && (await placesAt(1))?.includes(-1) ? 'more' : undefined;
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

/**
 * Where each row of another answer is in this one, or -1. Undefined if there is no such answer:
 * a system may meet a value that makes no sense to it with any error.
 */
export async function placesOf(
  other: Promise<PageResponse>,
  { rows, rowsPath }: Answered,
): Promise<number[] | undefined> {
  try {
    const page = new PageRows({ rows: rowsPath.join('.') }).of((await other).body);
    return placesIn(rows, page.rows, guessKey(rows[0], rowsPath.at(-1)));
  } catch (error) {
    if (!(error instanceof UpstreamError) || error.facts.isTransient) throw error;
    return undefined;
  }
}
