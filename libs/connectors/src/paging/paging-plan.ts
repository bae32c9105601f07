import type { PagingConfig } from '@bx/config';
import { isEnvelope, namesOneRecord, plainName } from './envelope.js';

const USUAL_PAGE_SIZE = 100;
const LARGEST_PAGE_SIZE = 1000;

/** The surest first: `size` and `top` may well be filters. */
const LIMITS = ['pagesize', 'perpage', 'limit', 'maxresults', 'take', 'top', 'size'];
const OFFSET = /^(offset|skip|startindex|startat)$/;
const PAGE = /^(page|pagenumber|pagenum|pageno|pageindex)$/;
const CURSOR = /^(cursor|pagetoken|nexttoken|nextcursor|nextpagetoken|continuationtoken)$/;
const ODATA_PARAMETERS = ['$top', '$skip', '$skiptoken', '$limit'];
const COUNTS_FROM_ZERO =
  /zero[- ](based|indexed)|0[- ](based|indexed)|(at|from|with|is) (0|zero)\b|从 ?0/i;

/** How to ask for each page. `position` is the query parameter that moves through the list. */
export interface PagingPlan {
  style: PagingConfig['style'];
  position?: string;
  first: number;
  limit?: string;
  size: number;
  smallestSize?: number;
  /** The size of the first page, where code wants only a few rows. */
  firstSize?: number;
  /** Those of `position` and `limit` that go in the request's body. */
  inBody?: string[];
  id?: string;
  rows?: string;
  total?: string;
  next?: string;
  /** The API's description shows where the rows are, so their absence can mean that there are none. */
  declaresRows?: boolean;
  /** The API's description shows a field for the next cursor, so its absence means the end. */
  declaresNext?: boolean;
  /** The operation does not declare `position`, and so may ignore it. */
  isPresumed?: boolean;
}

/** For a list that takes no position. */
export const FOLLOW_LINKS: PagingPlan = { style: 'link', first: 0, size: 0 };

export interface QueryParameter {
  name: string;
  description: string;
  schema: { minimum?: number; maximum?: number; default?: unknown };
  /** Any number will do: it is not text, nor one of a few choices. */
  takesNumbers: boolean;
}

/** The connector's setting where it fits the operation; else what its parameters suggest. */
export function planPaging(
  path: string,
  query: QueryParameter[],
  responseKeys: string[],
  configured: PagingConfig | undefined,
): PagingPlan | undefined {
  const sized = detectSize(query);
  const detected = detectPosition(query, !!sized.limit);
  if (!configured) return detected && { ...sized, ...detected };

  const plan = planAsConfigured(query, configured);
  const rowsKey = plan.rows?.split('.')[0] ?? '';
  const hasRows = responseKeys.includes(rowsKey) && !isRecord(path, responseKeys);
  if (query.some(({ name }) => name === plan.position)) return plan;
  if (hasRows && plan.style === 'link') return plan;
  if (detected) return { ...sized, ...detected, rows: plan.rows, total: plan.total, id: plan.id };
  return hasRows && holdsOnlyRows(path, responseKeys, rowsKey)
    ? presumePaging(configured)
    : undefined;
}

export function planAsConfigured(query: QueryParameter[], configured: PagingConfig): PagingPlan {
  const sized = detectSize(query);
  const limit = configured.style === 'odata' ? '$top' : sized.limit;
  return { ...sized, limit, ...configured, position: positionOf(configured) };
}

/** The parameters that move through a list or cut it short, which code therefore cannot pass. */
export function pagingParameters(plan: PagingPlan | undefined): string[] {
  const own = [plan?.position, plan?.limit].filter((name) => name !== undefined);
  return plan?.style === 'odata' ? [...own, ...ODATA_PARAMETERS] : own;
}

/** The connector's setting, for an operation that declares none of its parameters. */
export function presumePaging(configured: PagingConfig): PagingPlan {
  return { ...planAsConfigured([], configured), isPresumed: true };
}

export function isRecord(path: string, keys: string[]): boolean {
  return namesOneRecord(path) || keys.includes('id');
}

export function holdsOnlyRows(path: string, keys: string[], rowsKey: string): boolean {
  return keys.length === 1 || isEnvelope(path, keys, rowsKey);
}

function detectSize(
  query: QueryParameter[],
): Pick<PagingPlan, 'first' | 'limit' | 'size' | 'smallestSize'> {
  const top = query.find(({ name }) => name === '$top');
  const limit = top ?? LIMITS.map((name) => numberNamed(query, name)).find(Boolean);
  const { minimum, maximum = top ? LARGEST_PAGE_SIZE : USUAL_PAGE_SIZE } = limit?.schema ?? {};
  const size = Math.min(maximum, LARGEST_PAGE_SIZE);
  return { first: 0, limit: limit?.name, size, smallestSize: minimum };
}

function detectPosition(
  query: QueryParameter[],
  hasLimit: boolean,
): Pick<PagingPlan, 'style' | 'position' | 'first'> | undefined {
  const named = (pattern: RegExp): QueryParameter | undefined =>
    query.find(({ name }) => pattern.test(plainName(name)));
  const [cursor, offset, page] = [named(CURSOR), named(OFFSET), named(PAGE)];
  if (cursor) return { style: 'cursor', position: cursor.name, first: 0 };
  if (offset?.name === '$skip') return { style: 'odata', position: offset.name, first: 0 };
  if (offset)
    return { style: 'offset', position: offset.name, first: offset.schema.minimum === 1 ? 1 : 0 };
  if (page) {
    const isFromZero =
      startsAt(page, 0) || (!startsAt(page, 1) && COUNTS_FROM_ZERO.test(page.description));
    return { style: 'page', position: page.name, first: isFromZero ? 0 : 1 };
  }
  const after = named(/^startingafter$/);
  if (after) return { style: 'after', position: after.name, first: 0 };

  // Beside an `end`, or with no page size, `start` is more likely a time.
  const start = hasLimit && !named(/^(end|stop|until)$/) && numberNamed(query, 'start');
  if (!start) return undefined;
  return { style: 'offset', position: start.name, first: startsAt(start, 1) ? 1 : 0 };
}

function numberNamed(query: QueryParameter[], wanted: string): QueryParameter | undefined {
  return query.find(({ name, takesNumbers }) => takesNumbers && plainName(name) === wanted);
}

function startsAt({ schema }: QueryParameter, first: number): boolean {
  return schema.minimum === first || schema.default === first;
}

function positionOf(paging: PagingConfig): string | undefined {
  if (paging.style === 'offset') return paging.offset;
  if (paging.style === 'page') return paging.page;
  if (paging.style === 'after') return paging.after;
  if (paging.style === 'odata') return '$skip';
  return paging.style === 'cursor' ? paging.cursor : undefined;
}
