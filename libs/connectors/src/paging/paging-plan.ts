import type { PagingConfig } from '@bx/config';
import { anyOf, isEnvelope, namesOneRecord, plainName } from './envelope.js';

const USUAL_PAGE_SIZE = 100;
const LARGEST_PAGE_SIZE = 1000;

/** The surest first: `size` and `top` may well be filters. */
const LIMITS = `pagesize perpage limit maxresults pagelimit limitpagelength pagelength sysparmlimit
  maxpagesize (items|results|records|rows)perpage max(items|records|rows|count)
  (result|record|row)limit resultrecordcount take top size`
  .split(/\s+/)
  .map(anyOf);
/** These are a page's size only beside a position. */
const VAGUE_LIMIT = anyOf('count rows length max num');
const OFFSET = anyOf(`(page|row|result|record|sysparm)?offset skip(count)?
  start(index|at|row|record|position) (limit|result)start first(result|row)`);
const PAGE = anyOf('page page(number|num|no|nr|index) currentpage');
const CURSOR =
  anyOf(`(next|start|page|after)?cursor (next|page|nextpage|continuation|pagination)token
  continuation pageinfo pageafter`);
const ODATA_PARAMETERS = ['$top', '$skip', '$skiptoken', '$limit'];
const COUNTS_FROM_ZERO =
  /zero[- ](based|indexed)|0[- ](based|indexed)|(at|from|with|is) (0|zero)\b|从 ?0/i;

/** How to ask for each page. `position` is the query parameter that moves through the list. */
export interface PagingPlan {
  style: Exclude<PagingConfig['style'], 'capped'>;
  position?: string;
  first: number;
  limit?: string;
  /** The parameter that says where a page ends, in place of its size. */
  end?: string;
  size: number;
  /** Config names `size`, so the system is taken to allow it. */
  isSizeSet?: boolean;
  smallestSize?: number;
  /** The size of the first page, where code wants only a few rows. */
  firstSize?: number;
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
  /** Nothing says whether `position` counts from 0 or from 1. */
  isFirstGuessed?: boolean;
  /** `position` may be a cursor, whatever its name, so the first request leaves it out. */
  isText?: boolean;
}

type Position = Pick<PagingPlan, 'style' | 'position' | 'first' | 'isFirstGuessed' | 'isText'>;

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
  const style = configured.style === 'capped' ? 'link' : configured.style;
  return {
    ...sized,
    limit,
    ...configured,
    isSizeSet: !!configured.size,
    style,
    position: positionOf(configured),
  };
}

/** The parameters that move through a list or cut it short, which code therefore cannot pass. */
export function pagingParameters(plan: PagingPlan | undefined): string[] {
  const own = [plan?.position, plan?.limit, plan?.end].filter((name) => name !== undefined);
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

export function detectSize(
  query: QueryParameter[],
  hasPosition = false,
): Pick<PagingPlan, 'first' | 'limit' | 'size' | 'smallestSize'> {
  const top = query.find(({ name }) => name === '$top');
  // SCIM's `count` has no default.
  const isScim = !!numberNamed(query, /^startindex$/);
  const vague = query.filter(
    ({ name, schema }) =>
      hasPosition && (typeof schema.default === 'number' || (isScim && name === 'count')),
  );
  const limit =
    top ??
    LIMITS.map((name) => numberNamed(query, name)).find(Boolean) ??
    numberNamed(vague, VAGUE_LIMIT);
  const { minimum, maximum = top ? LARGEST_PAGE_SIZE : USUAL_PAGE_SIZE } = limit?.schema ?? {};
  const size = Math.min(maximum, LARGEST_PAGE_SIZE);
  return { first: 0, limit: limit?.name, size, smallestSize: minimum };
}

function detectPosition(query: QueryParameter[], hasLimit: boolean): Position | undefined {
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

function byOffset(offset: QueryParameter): Position {
  const name = ownName(offset);
  const first = declaredFirst(offset) ?? (name === 'startposition' ? 1 : undefined);
  return {
    style: 'offset',
    position: offset.name,
    first: first ?? 0,
    isFirstGuessed: first === undefined && offset.takesNumbers && !/offset|skip/.test(name),
    isText: !offset.takesNumbers,
  };
}

/** Without what holds it, as in `X-Page`, a body's `data.StartRow` or Magento's `searchCriteria[pageSize]`. */
export function unqualified({ name, isNested }: QueryParameter): string {
  return name.replace(
    isNested ? /^[^.]*\./ : /^((searchCriteria|pagination|paging)[.[]|x-(ms-)?(pagination-)?)/i,
    '',
  );
}

function ownName(parameter: QueryParameter): string {
  return plainName(unqualified(parameter));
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
