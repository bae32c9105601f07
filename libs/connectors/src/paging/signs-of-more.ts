// For a response that bx knows no way to continue, the evidence decides whether it is whole.

import { isJsonObject, type Json, scalarText } from '@bx/contract';
import * as envelope from './envelope.js';
import { incompleteList, SET_PAGING } from './list-check.js';
import { factsOf, isRound, type PageResponse } from './page-facts.js';
import { type Bounds, FOLLOW_LINKS } from './paging-plan.js';

const TALLY = envelope.anyOf('total count hits found match(es|ed|ing)?');
const ANY_ROWS = envelope.anyOf(
  'num nb number of all overall size (row|record|result|item|element)s? entries',
);
/** Where servers cut a list without saying so. */
const USUAL_CAPS = [50, 100, 200, 500, 1000, 2000, 5000];

export interface Answered {
  response: PageResponse;
  rowsPath: string[];
  rowCount: number;
  /** The size that the request named. */
  asked?: number;
  /** Code chose that size, and so expects no more. */
  isChosen?: boolean;
}

/** The system says that nothing follows. */
export function saysWhole({ response, rowsPath, rowCount }: Answered): boolean {
  const { total, hasMore, namesNext, cursor, pageCount } = factsOf(
    FOLLOW_LINKS,
    response,
    rowsPath,
  );
  if (hasMore !== undefined) return !hasMore;
  return total === rowCount || namesNext === false || cursor === null || pageCount === 1;
}

export function assertNoSignOfMore(answered: Answered, bounds: Bounds): void {
  const sign = saysWhole(answered) ? undefined : signOfMore(answered, bounds);
  if (sign)
    throw incompleteList(
      `it may have more than these ${answered.rowCount} rows, since ${sign}. ${SET_PAGING}`,
    );
}

function signOfMore(answered: Answered, { size, unexplained }: Bounds): string | undefined {
  const { response, rowsPath, rowCount, asked, isChosen } = answered;
  if (rowCount === 0 || (isChosen && rowCount === asked)) return undefined;
  const {
    hasMore,
    link,
    cursor,
    continuation,
    isRange,
    pageCount = 1,
  } = factsOf(FOLLOW_LINKS, response, rowsPath);
  const fields = envelope.fieldsAround(response.body, rowsPath);
  if (hasMore || link || (cursor && !('next' in fields))) return 'the system names a next page';
  if (continuation) return `the response has \`${continuation.slice(0, 60)}\``;
  const isCap = rowCount === Number(size?.schema.default) || USUAL_CAPS.includes(rowCount);
  if (size && (rowCount === asked || isCap))
    return `they fill a page, and \`${size.name}\` gets no more`;

  if (isRange && USUAL_CAPS.includes(rowCount)) return 'they are a range of an unknown whole';

  // The remaining signs also occur in whole lists, and in records.
  if (!isRound(rowCount)) return undefined;
  if (cursor || pageCount > 1) return 'the system names a next page';
  if (envelope.sizeOf(fields) === rowCount) return 'they fill a page';
  if (unexplained) return `\`${unexplained}\` looks like a way to page`;
  const rows = envelope.valueAt(response.body, rowsPath) as Json[];
  const total = envelope.totalOf({ total: fields.total ?? null }) ?? null;
  const [tally] =
    envelope.leavesOf({ ...fields, ...(total && { total }) }).find(([key, value]) => {
      const number = envelope.wholeNumber(value) ?? 0;
      return countsRows(key, rowsPath.at(-1)) && number > rowCount && !isSumOf(rows, number);
    }) ?? [];
  return tally && `its \`${tally.slice(0, 60)}\` is higher`;
}

/** Beside `orders`, so do `matchCount` and `total_orders`, but not `total_amount`. */
function countsRows(key: string, rowsKey = ''): boolean {
  const words = envelope.wordsOf(key).split(' ');
  const others = words.filter((word) => !TALLY.test(word));
  const namesRows = (word: string): boolean =>
    ANY_ROWS.test(word) || envelope.plainName(rowsKey).startsWith(word);
  return others.length < words.length && others.every(namesRows) && !/^top/i.test(rowsKey);
}

/** The total of a report adds up one of its columns. */
function isSumOf(rows: Json[], total: number): boolean {
  const [first] = rows;
  const sum = (key: string): number =>
    rows.reduce<number>(
      (all, row) => all + Number(scalarText(envelope.valueAt(row, [key]) ?? 0)),
      0,
    );
  return isJsonObject(first) && Object.keys(first).some((key) => Math.abs(sum(key) - total) < 1);
}
