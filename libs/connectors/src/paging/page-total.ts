import { nextByPosition } from './next-page.js';
import { isPageSize, MANY_ROWS, rangeOf } from './page-facts.js';
import { withParameter } from './page-url.js';
import type { PagingPlan } from './paging-plan.js';
import { type Answered, givenTo, placesOf, probeFurther, type Probing } from './probe-further.js';
import { saysWhole } from './signs-of-more.js';
import { rowsAnswered } from './unpaged-read.js';

/** A total that equals a full first page may count only that page. One more request shows if it does. */
export async function totalsOwnPage(
  answered: Answered,
  plan: PagingPlan | undefined,
  read: Probing,
): Promise<boolean> {
  const { url, response, rows, facts } = answered;
  const { size, unexplained } = read.bounds;
  const isWholeByDefinition = !!plan?.total || plan?.style === 'odata' || !!rangeOf(response);
  const isSeconded = saysWhole({ rows, facts: { ...facts, total: undefined } });
  if (!facts.total || facts.total !== rows.length || isWholeByDefinition || isSeconded)
    return false;

  // A link or a cursor is followed anyway, and may be good for only one request.
  const isChained = plan?.style === 'link' || plan?.style === 'cursor';
  const takesCursor = plan?.style === 'cursor' || unexplained?.takes === 'token';
  if (facts.hasMore || (isChained && (facts.link || (facts.cursor && takesCursor)))) return true;
  if (!facts.link && !mayBeFull(answered, plan, read)) return false;

  const first = { firstUrl: url, rows, pages: 1, rowCount: rows.length };
  const isSizeOpen = size && givenTo(read.given, size.name) === undefined;
  const smallest = isSizeOpen && withParameter(url, size.name, size.schema.minimum || 1);
  const other = plan && !isChained ? nextByPosition(plan, first).url : smallest;
  if (!other) return (await probeFurther(answered, read)) === 'more';
  const request = read.fetchPage(other);
  const places = await placesOf(request, answered);
  if (!places || places.includes(-1)) return !!places;
  const total = rowsAnswered('', { url, response: await request })?.facts.total;
  return total === places.length && total !== rows.length;
}

function mayBeFull(
  { rows: { length }, facts }: Answered,
  plan: PagingPlan | undefined,
  { bounds: { size } }: Probing,
): boolean {
  if (plan?.limit && length >= (plan.firstSize ?? plan.size)) return true;
  if (!plan?.limit && length === Number(size?.schema.default)) return true;
  const stated = [
    facts.size,
    size?.schema.default,
    size?.schema.maximum,
    plan?.isSizeSet && plan.size,
  ];
  if (stated.some((one) => Number(one) > length)) return false;
  return (plan?.limit ?? size) && facts.size !== length ? isPageSize(length) : length >= MANY_ROWS;
}
