import type { HttpResponse } from '../http/upstream.js';
import * as envelope from './envelope.js';
import type { PagingPlan } from './paging-plan.js';

const TOTAL_HEADER = /^x?(wp|pagination)?total(count|items|records|results)?$/;
const PAGE_COUNT_HEADER = /^x?(wp|pagination)?(totalpages|pagecount)$/;

/** What a page says about its list, in its body or its headers. */
export interface PageFacts {
  total?: number;
  pageCount?: number;
  hasMore?: boolean;
  namesNext?: boolean;
  link?: string;
}

export function factsOf(plan: PagingPlan, { body, headers }: HttpResponse): PageFacts {
  const header = (name: RegExp): string =>
    Object.entries(headers)
      .flatMap(([key, value]) => (name.test(envelope.plainName(key)) ? (value ?? []) : []))
      .join(',');
  const rangeTotal = /^(?!bytes).*\/(\d+)$/.exec(header(/^contentrange$/))?.[1];

  return {
    total:
      envelope.totalOf(body, plan.total) ??
      envelope.wholeNumber(header(TOTAL_HEADER) || rangeTotal),
    pageCount: envelope.pageCountOf(body) ?? envelope.wholeNumber(header(PAGE_COUNT_HEADER)),
    hasMore: envelope.hasMore(body),
    namesNext: header(/^xnextpage$/) ? true : envelope.namesNextPage(body),
    link: envelope.nextLinkOf(
      body,
      header(/^link$/),
      plan.style === 'link' ? plan.next : undefined,
    ),
  };
}

/** A `count` is the total unless it could be the first page's length, or the size asked for. */
export function totalFromCount(
  plan: PagingPlan,
  { body }: HttpResponse,
  firstPageRows: number,
): number | undefined {
  const count = envelope.countOf(body) ?? 0;
  const isEcho = !!plan.limit && count === plan.size;
  return count > firstPageRows && !isEcho ? count : undefined;
}
