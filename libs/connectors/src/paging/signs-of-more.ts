// For a response that bx knows no way to continue, the evidence decides whether it is whole.

import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Bounds } from './bounds.js';
import * as envelope from './envelope.js';
import { needsPaging } from './list-check.js';
import {
  factsOf,
  isPageSize,
  isRound,
  MANY_ROWS,
  type PageResponse,
  rangeOf,
} from './page-facts.js';
import { FOLLOW_LINKS } from './paging-plan.js';
import { type Answered, givenTo, probeFurther, type Probing } from './probe-further.js';

const TALLY = envelope.anyOf('total count hits found match(es|ed|ing)?');
const ANY_ROWS = envelope.anyOf(
  'num nb number of all overall set size (row|record|result|item|element)s? entries',
);
/** Where servers cut a list without saying so, and where a whole one very seldom ends. */
const USUAL_CAPS = [50, 100, 200, 500, 1000, 2000, 5000, 10_000];
const PARTIAL_CONTENT = 206;

/** The system says that nothing follows. */
export function saysWhole({ facts, rows }: Pick<Answered, 'facts' | 'rows'>): boolean {
  const { total, hasMore, namesNext, cursor, pageCount } = facts;
  if (hasMore !== undefined) return !hasMore;
  return total === rows.length || namesNext === false || cursor === null || pageCount === 1;
}

/** For a record, rows that are kept by their keys, or a text: only a plain word that more follows counts. */
export function assertNoNextPage(path: string, response: PageResponse): void {
  const fields = envelope.fieldsAround(response.body, ['']);
  const holdsRows = Object.values(fields).some((value) => {
    const items = Object.values(isJsonObject(value) || Array.isArray(value) ? value : {});
    return items.length >= MANY_ROWS && items.every(isJsonObject);
  });
  if (isJsonObject(response.body) && !holdsRows) return;
  const { hasMore, link, cursor, pageCount = 1 } = factsOf(FOLLOW_LINKS, response, ['']);
  // A record may link to the next record, and a document has pages of its own.
  const isPage = Object.keys(fields).some((key) => /^(pagin|next.?(cursor|page|token))/i.test(key));
  const goesOn = link || (isPage && (cursor || pageCount > 1));
  if (hasMore || (goesOn && !envelope.namesOneRecord(path)))
    throw needsPaging('the system names a next page');
}

export async function assertNoSignOfMore(answered: Answered, read: Probing): Promise<void> {
  const { bounds, given } = read;
  const { size, unexplained } = bounds;
  const { length } = answered.rows;
  const isChosen = size && envelope.wholeNumber(givenTo(given, size.name)) === length;
  if (length === 0 || isChosen || saysWhole(answered)) return;
  const refusal = (sign: string, advice = ''): Error =>
    needsPaging(`it may have more than these ${length} rows, since ${sign}`, advice);

  const sign = signInAnswer(answered, bounds);
  if (sign) throw refusal(sign);
  const found = await probeFurther(answered, read);
  if (found === 'whole') return;
  if (found) throw refusal(`\`${unexplained?.name}\` leads to others`);
  if (unexplained && unexplained.takes !== 'start' && isRound(length))
    throw refusal(`\`${unexplained.name}\` looks like a way to page`);
  if (looksCapped(answered, bounds, given)) {
    const advice =
      '. If the system sends up to N rows at once, `paging: { style: capped, size: N }`';
    throw refusal('systems often stop at that many', advice);
  }
}

function signInAnswer(answered: Answered, { size, cap }: Bounds): string | undefined {
  const { response, rowsPath, rows, asked, facts } = answered;
  const { hasMore, link, cursor, continuation } = facts;
  const fields = envelope.fieldsAround(response.body, rowsPath);
  if (hasMore || link || (cursor && !('next' in fields))) return 'the system names a next page';
  if (continuation) return `the response has \`${continuation.slice(0, 60)}\``;
  if (rows.length === cap) return 'that is the most that it sends';
  if (size && [asked, Number(size.schema.default)].includes(rows.length))
    return `they fill a page, and \`${size.name}\` gets no more`;
  if (rangeOf(response) || response.status === PARTIAL_CONTENT) return 'they are only a part of it';

  // The remaining signs also occur in whole lists, and in records.
  if (rows.length < MANY_ROWS) return undefined;
  const pages = isRound(rows.length) || !('pages' in fields) ? (facts.pageCount ?? 1) : 1;
  if ((cursor && isRound(rows.length)) || pages > 1) return 'the system names a next page';
  if (facts.size === rows.length) return 'they fill a page';
  // A bare `total` may be a sum of money.
  const total = isRound(rows.length) ? envelope.totalOf({ total: fields.total ?? null }) : 0;
  const [tally] =
    envelope.leavesOf({ ...fields, total: total ?? fields.total ?? null }).find(([key, value]) => {
      const number = envelope.wholeNumber(value) ?? 0;
      return countsRows(key, rowsPath.at(-1)) && number > rows.length && !isSumOf(rows, number);
    }) ?? [];
  return tally && `its \`${tally.slice(0, 60)}\` is higher`;
}

/** Where nothing else speaks, the length does, unless config names the cap or code named that many. */
function looksCapped(answered: Answered, { size, cap }: Bounds, given: JsonObject): boolean {
  const { rows, facts, hasRoom } = answered;
  const { length } = rows;
  const isNamed = envelope
    .leavesOf(given)
    .some(([, one]) => (Array.isArray(one) ? one.length : envelope.wholeNumber(one)) === length);
  if (cap || isNamed) return false;
  const stated = [size?.schema.default, size?.schema.maximum, facts.size];
  const mayBeFull = !!size && !hasRoom && !stated.some((one) => Number(one) > length);
  return USUAL_CAPS.includes(length) || (mayBeFull && isPageSize(length));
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
