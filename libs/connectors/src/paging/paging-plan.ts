import type { PagingConfig } from '@bx/config';
import { isEnvelope, namesOneRecord, plainName } from './envelope.js';

const USUAL_PAGE_SIZE = 100;
const LARGEST_PAGE_SIZE = 1000;

/** The surest first: `size` and `top` may well be filters. */
const LIMITS = ['pagesize', 'perpage', 'limit', 'maxresults', 'take', 'top', 'size'];
const OFFSET = /^(offset|skip|startindex|startat)$/;
const PAGE = /^(page|pagenumber|pageno|pageindex)$/;
const CURSOR = /^(cursor|pagetoken|nexttoken|nextcursor)$/;

/** How to ask for each page. `position` is the query parameter that moves through the list. */
export interface PagingPlan {
  style: PagingConfig['style'];
  position?: string;
  first: number;
  limit?: string;
  size: number;
  rows?: string;
  total?: string;
  next?: string;
  /** The API's description shows a field for the next cursor, so its absence means the end. */
  declaresNext?: boolean;
  /** The operation does not declare `position`, and so may ignore it. */
  isPresumed?: boolean;
}

export interface QueryParameter {
  name: string;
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
  const limit = LIMITS.map((name) => numberNamed(query, name)).find(Boolean);
  const size = Math.min(limit?.schema.maximum ?? USUAL_PAGE_SIZE, LARGEST_PAGE_SIZE);
  const sized = { first: 0, limit: limit?.name, size };
  const detected = detectPosition(query, !!limit);
  if (!configured) return detected && { ...sized, ...detected };

  const plan = { ...sized, ...configured, position: positionOf(configured) };
  const rowsKey = plan.rows?.split('.')[0] ?? '';
  const hasRows = responseKeys.includes(rowsKey) && !isRecord(path, responseKeys);
  if (query.some(({ name }) => name === plan.position)) return plan;
  if (hasRows && plan.style === 'link') return plan;
  if (detected) return { ...sized, ...detected, rows: plan.rows, total: plan.total };
  return hasRows && holdsOnlyRows(path, responseKeys, rowsKey)
    ? presumePaging(configured)
    : undefined;
}

/** The connector's setting, for an operation that declares none of its parameters. */
export function presumePaging(configured: PagingConfig): PagingPlan {
  const position = positionOf(configured);
  return { first: 0, size: USUAL_PAGE_SIZE, ...configured, position, isPresumed: true };
}

export function isRecord(path: string, keys: string[]): boolean {
  return namesOneRecord(path) || keys.includes('id');
}

export function holdsOnlyRows(path: string, keys: string[], rowsKey: string): boolean {
  return keys.length === 1 || isEnvelope(path, keys, rowsKey);
}

function detectPosition(
  query: QueryParameter[],
  hasLimit: boolean,
): Pick<PagingPlan, 'style' | 'position' | 'first'> | undefined {
  const named = (pattern: RegExp): QueryParameter | undefined =>
    query.find(({ name }) => pattern.test(plainName(name)));
  const [cursor, offset, page] = [named(CURSOR), named(OFFSET), named(PAGE)];
  if (cursor) return { style: 'cursor', position: cursor.name, first: 0 };
  if (offset) return { style: 'offset', position: offset.name, first: 0 };
  if (page) return { style: 'page', position: page.name, first: startsAt(page, 0) ? 0 : 1 };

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
  return paging.style === 'cursor' ? paging.cursor : undefined;
}
