import type { PagingConfig } from '@bx/config';
import type { Json } from '@bx/json';
import { plainName, splitPath, valueAt } from './envelope.js';

const USUAL_PAGE_SIZE = 100;
const LARGEST_PAGE_SIZE = 1000;

const LIMIT = /^(limit|pagesize|perpage|size|top|take|maxresults)$/;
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
}

export interface QueryParameter {
  name: string;
  schema: { minimum?: number; maximum?: number; default?: unknown };
}

/** The connector's setting where it fits the operation; else what its parameters suggest. */
export function planPaging(
  path: string,
  query: QueryParameter[],
  responseKeys: string[],
  configured: PagingConfig | undefined,
): PagingPlan | undefined {
  const named = (pattern: RegExp): QueryParameter | undefined =>
    query.find(({ name }) => pattern.test(plainName(name)));
  const limit = named(LIMIT);
  const size = Math.min(limit?.schema.maximum ?? USUAL_PAGE_SIZE, LARGEST_PAGE_SIZE);
  const detected = { first: 0, limit: limit?.name, size };

  if (configured) {
    const plan = { ...detected, ...configured, position: positionOf(configured) };
    const takesPosition = query.some(({ name }) => name === plan.position);
    const hasRows = !namesOneRecord(path) && responseKeys.includes(plan.rows?.split('.')[0] ?? '');
    if (takesPosition || hasRows) return plan;
  }

  const [cursor, offset, page] = [named(CURSOR), named(OFFSET), named(PAGE)];
  if (cursor) return { ...detected, style: 'cursor', position: cursor.name };
  if (offset) return { ...detected, style: 'offset', position: offset.name };
  if (!page) return undefined;
  const first = page.schema.minimum === 0 || page.schema.default === 0 ? 0 : 1;
  return { ...detected, style: 'page', position: page.name, first };
}

/** The connector's setting, for a response that has its rows although no description said so. */
export function planFromResponse(
  path: string,
  body: Json,
  configured: PagingConfig | undefined,
): PagingPlan | undefined {
  const rowsPath = configured?.rows && splitPath(body, configured.rows);
  if (!rowsPath || !Array.isArray(valueAt(body, rowsPath))) return undefined;
  return planPaging(path, [], rowsPath.slice(0, 1), configured);
}

/** `/orders/{id}` may have `items` too, and they are not a page. */
function namesOneRecord(path: string): boolean {
  return /\}'?\)?\/?$/.test(path);
}

function positionOf(paging: PagingConfig): string | undefined {
  if (paging.style === 'offset') return paging.offset;
  if (paging.style === 'page') return paging.page;
  return paging.style === 'cursor' ? paging.cursor : undefined;
}
