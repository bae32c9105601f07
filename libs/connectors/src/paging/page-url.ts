import type { PagingPlan } from './paging-plan.js';

/** Numbered pages cannot change size midway, so they are not made very small. */
const SMALLEST_NUMBERED_PAGE = 20;

/** A plan for code that wants only the first rows. */
export function sizedFor(plan: PagingPlan, first: number | undefined): PagingPlan {
  if (!first) return plan;
  const wanted = Math.max(first, plan.smallestSize ?? 1);
  if (plan.style !== 'page') return { ...plan, firstSize: Math.min(plan.size, wanted) };
  return { ...plan, size: Math.min(plan.size, Math.max(wanted, SMALLEST_NUMBERED_PAGE)) };
}

export function firstPageUrl(url: URL, plan: PagingPlan): URL {
  const { style, position, first, limit, size, firstSize = size } = plan;
  const isNumbered = (style === 'offset' && !plan.isText) || style === 'page';
  if (position && isNumbered) return pageUrl(url, { ...plan, size: firstSize }, first);
  return limit ? withParameter(url, limit, firstSize) : url;
}

export function pageUrl(url: URL, plan: PagingPlan, position: string | number): URL {
  const sized = plan.limit ? withParameter(url, plan.limit, plan.size) : url;
  const placed = withParameter(sized, plan.position ?? '', position);
  // Rows are counted as they come, so it does not matter whether the end is included.
  return plan.end ? withParameter(placed, plan.end, Number(position) + plan.size) : placed;
}

export function withParameter(url: URL, name: string, value: string | number): URL {
  const query = new URLSearchParams(url.search);
  query.set(name, String(value));
  return withQuery(url, [...query]);
}

export function withoutParameter(url: URL, name: string): URL {
  return withQuery(
    url,
    [...url.searchParams].filter(([key]) => key !== name),
  );
}

/** Spaces are written `%20`, since OData and others read `+` as a plus. */
export function withQuery(url: URL, pairs: [string, string][]): URL {
  const changed = new URL(url);
  changed.search = new URLSearchParams(pairs).toString().replaceAll('+', '%20');
  return changed;
}
