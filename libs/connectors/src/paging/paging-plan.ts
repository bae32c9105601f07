import type { PagingConfig } from '@bx/config';
import { anyOf, isEnvelope, namesOneRecord, plainName, wordsOf } from './envelope.js';

const USUAL_PAGE_SIZE = 100;
const LARGEST_PAGE_SIZE = 1000;

/** The surest first: `size` and `top` may well be filters. */
const LIMITS = `pagesize perpage limit maxresults pagelimit limitpagelength pagelength sysparmlimit
  maxpagesize (items|results|records|rows)perpage max(items|records|rows|count) take top size`
  .split(/\s+/)
  .map(anyOf);
/** These are a page's size only beside a position. */
const VAGUE_LIMIT = anyOf('count rows length max num');
const OFFSET = anyOf(`(page|row|sysparm)?offset skip(count)? start(index|at|row|record|position)
  limitstart first(result|row)`);
const PAGE = anyOf('page page(number|num|no|nr|index) currentpage');
const CURSOR = anyOf(`(next|start|page|after)?cursor (next|page|nextpage|continuation)token
  continuation pageinfo pageafter`);
const HINTS_AT_PAGING =
  /^(page|paging|pg)\b|\b(cursor|marker|bookmark|scroll|continu(e|ation)|resum(e|ption))\b|^(since|after|before|max|from|start|begin|last|next) (id|key|row|rec|record|index|pos|position|seq)$/;
/** Each of these alone may be a filter. */
const WINDOWS = [
  [/^_start$/, /^_end$/],
  [/^first$/, /^max$/],
  [/^p$/, /^ps$/],
] as const;
const DESCRIBES_PAGING =
  /paginat|paging|(next|previous|per|which) (page|batch)|page (number|of)|to skip|分页|页码/i;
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
  /** Nothing says whether pages count from 0 or from 1. */
  isFirstGuessed?: boolean;
  /** `position` may be a cursor, whatever its name, so the first request leaves it out. */
  isText?: boolean;
}

/** For a list that takes no position. */
export const FOLLOW_LINKS: PagingPlan = { style: 'link', first: 0, size: 0 };

export interface QueryParameter {
  name: string;
  description: string;
  schema: {
    minimum?: number;
    maximum?: number;
    default?: unknown;
    format?: string;
    type?: unknown;
  };
  /** Any number will do: it is not text, nor one of a few choices. */
  takesNumbers: boolean;
  isNested?: boolean;
}

/** What the parameters of a read that has no position say about its being cut short. */
export interface Bounds {
  size?: QueryParameter;
  /** A parameter that looks like paging of a kind that bx does not know. */
  unexplained?: string;
}

export function boundsOf(query: QueryParameter[]): Bounds {
  const { limit } = detectSize(query);
  const others = query.filter(({ name, schema }) => name !== limit && schema.type !== 'boolean');
  const has = (wanted: RegExp): boolean => others.some(({ name }) => wanted.test(name));
  const [windowStart] = WINDOWS.find((pair) => pair.every(has)) ?? [];
  const unexplained = others.find(
    ({ name, description }) =>
      HINTS_AT_PAGING.test(wordsOf(name)) ||
      DESCRIBES_PAGING.test(description) ||
      windowStart?.test(name) ||
      (!!limit && name === 'after'),
  );
  return { size: query.find(({ name }) => name === limit), unexplained: unexplained?.name };
}

/** A link that counts rows or pages is as open to rows that shift as our own counting is. */
export function countsPosition({ searchParams }: URL): boolean {
  const names = [...searchParams.keys()].map(plainName);
  return names.some((name) => OFFSET.test(name) || PAGE.test(name));
}

/** The connector's setting where it fits the operation; else what its parameters suggest. */
export function planPaging(
  path: string,
  query: QueryParameter[],
  responseKeys: string[],
  configured: PagingConfig | undefined,
): PagingPlan | undefined {
  const sized = detectSize(query, true);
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
  hasPosition = false,
): Pick<PagingPlan, 'first' | 'limit' | 'size' | 'smallestSize'> {
  const top = query.find(({ name }) => name === '$top');
  const vague = hasPosition ? query.filter(({ schema }) => typeof schema.default === 'number') : [];
  const limit =
    top ??
    LIMITS.map((name) => numberNamed(query, name)).find(Boolean) ??
    numberNamed(vague, VAGUE_LIMIT);
  const { minimum, maximum = top ? LARGEST_PAGE_SIZE : USUAL_PAGE_SIZE } = limit?.schema ?? {};
  const size = Math.min(maximum, LARGEST_PAGE_SIZE);
  return { first: 0, limit: limit?.name, size, smallestSize: minimum };
}

function detectPosition(
  query: QueryParameter[],
  hasLimit: boolean,
): Pick<PagingPlan, 'style' | 'position' | 'first' | 'isFirstGuessed' | 'isText'> | undefined {
  const named = (pattern: RegExp): QueryParameter | undefined =>
    query.find((one) => pattern.test(ownName(one)) && !/date|time/.test(one.schema.format ?? ''));
  // Beside an `end`, or with no page size, these words are more likely filters.
  const isRange = query.some((one) => /^(end|stop|until)$/.test(ownName(one)));
  const loose = (pattern: RegExp): QueryParameter | undefined =>
    hasLimit && !isRange ? numberNamed(query, pattern) : undefined;

  const [cursor, offset] = [named(CURSOR), named(OFFSET)];
  const page = named(PAGE) ?? loose(/^current$/);
  if (cursor) return { style: 'cursor', position: cursor.name, first: 0 };
  if (offset?.name === '$skip') return { style: 'odata', position: offset.name, first: 0 };
  if (offset) return byOffset(offset);
  if (page) {
    const first = declaredFirst(page) ?? (COUNTS_FROM_ZERO.test(page.description) ? 0 : undefined);
    const isFirstGuessed = first === undefined;
    return { style: 'page', position: page.name, first: first ?? 1, isFirstGuessed };
  }
  const key = named(/^startingafter$/);
  if (key) return { style: 'after', position: key.name, first: 0 };
  const start =
    loose(/^start$/) ?? (named(/^size$/) && !named(/^to$/) ? loose(/^from$/) : undefined);
  if (start) return byOffset(start);
  const after = named(/^(after|marker)$/);
  const isCursor = after && /cursor|paginat|paging/i.test(after.description);
  return isCursor ? { style: 'cursor', position: after.name, first: 0 } : undefined;
}

function byOffset(
  offset: QueryParameter,
): Pick<PagingPlan, 'style' | 'position' | 'first' | 'isText'> {
  const first = declaredFirst(offset) ?? (ownName(offset) === 'startposition' ? 1 : 0);
  return { style: 'offset', position: offset.name, first, isText: !offset.takesNumbers };
}

/** A field within a body is named by its path, such as `data.StartRow`. */
function ownName({ name, isNested }: QueryParameter): string {
  return plainName(isNested ? name.slice(name.indexOf('.')) : name);
}

function numberNamed(query: QueryParameter[], wanted: RegExp): QueryParameter | undefined {
  return query.find((one) => one.takesNumbers && wanted.test(ownName(one)));
}

/** A minimum of 0 may only mean that the number has no sign. */
function declaredFirst({ schema }: QueryParameter): number | undefined {
  if (schema.minimum === 1) return 1;
  return [0, 1].find((first) => schema.default === first || schema.default === String(first));
}

function positionOf(paging: PagingConfig): string | undefined {
  if (paging.style === 'offset') return paging.offset;
  if (paging.style === 'page') return paging.page;
  if (paging.style === 'after') return paging.after;
  if (paging.style === 'odata') return '$skip';
  return paging.style === 'cursor' ? paging.cursor : undefined;
}
