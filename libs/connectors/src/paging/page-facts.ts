import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { HttpResponse } from '../http/upstream.js';
import * as envelope from './envelope.js';
import type { PagingPlan } from './paging-plan.js';

const TOTAL_HEADER = /^x?(wp|pagination)?total(count|items|records|results)?$/;
const PAGE_COUNT_HEADER = /^x?(wp|pagination)?(totalpages|pagecount)$/;
const CURSOR_HEADER = /^x?(ms)?(next(page)?(cursor|token)|continuation(token)?)$/;
const COUNT_HEADER = /^x?(result|record|item|row)s?count$/;
const CONTINUING_HEADER =
  /(next(range|page|link|ur[il]|offset|marker|key|token)?|continuation(token)?|locator|hasmore|truncated)$/;

export type PageResponse = Pick<HttpResponse, 'body' | 'headers'> &
  Partial<Pick<HttpResponse, 'status' | 'bytes'>> & {
    /** What stood beside the rows in an answer of the form `[meta, rows]`. */
    meta?: JsonObject;
    /** The system has shown that its total counts only the page that it comes with. */
    totalsOwnPage?: boolean;
  };
export type FetchPage<Response = PageResponse> = (
  url: URL,
  headers?: Record<string, string>,
) => Promise<Response>;

/** What a page says about its list, in its body or its headers. */
export interface PageFacts {
  total?: number;
  pageCount?: number;
  hasMore?: boolean;
  namesNext?: boolean;
  link?: string;
  /** Undefined if the page has no such field, and null if it has one that is empty. */
  cursor?: string | null;
  /** The name of a field that may lead further in some other way. */
  continuation?: string;
  /** In some systems this is the whole list's, and in others one page's. */
  count?: number;
  /** The page size that the system says it used. */
  size?: number;
}

export function factsOf(plan: PagingPlan, response: PageResponse, rowsPath: string[]): PageFacts {
  const { body, headers } = response;
  const at = (path: string): Json | undefined =>
    envelope.valueAt(body, envelope.splitPath(body, path));
  const header = (name: RegExp): string =>
    Object.entries(headers)
      .flatMap(([key, value]) => (name.test(envelope.plainName(key)) ? (value ?? []) : []))
      .join(',');
  const rangeTotal = /^(?!bytes).*\/(\d+)$/.exec(header(/^contentrange$/))?.[1];
  const fields = {
    ...objectIn(header(/^x?pagination$/)),
    ...response.meta,
    ...envelope.fieldsAround(body, rowsPath),
  };

  const isLinkSet = plan.style === 'link' && !!plan.next;
  const link = hrefOf(isLinkSet ? at(plan.next ?? '') : envelope.nextLinkOf(fields));
  // A cursor may come back under the name of the parameter or header that takes it.
  const own = plan.style === 'cursor' && plan.position?.replace(/^x-/i, '');
  const cursorName = envelope.anyOf(`(x|next|xnext)?${envelope.plainName(own || 'cursor')}`);
  const cursor = plan.next ? at(plan.next) : envelope.nextCursorOf(fields, cursorName);
  const total =
    envelope.wholeNumber(plan.total && at(plan.total)) ??
    envelope.totalOf(fields) ??
    envelope.wholeNumber(header(TOTAL_HEADER) || rangeTotal);
  return {
    total: response.totalsOwnPage ? undefined : total,
    size: envelope.sizeOf(fields),
    count: envelope.countOf(fields) ?? envelope.wholeNumber(header(COUNT_HEADER)),
    pageCount: envelope.pageCountOf(fields) ?? envelope.wholeNumber(header(PAGE_COUNT_HEADER)),
    hasMore: envelope.hasMore(fields),
    namesNext: header(/^xnextpage$/) ? true : envelope.namesNextPage(fields),
    link: link && (isLinkSet || isAddress(link)) ? link : nextInHeader(header(/^link$/)),
    continuation: envelope.continuationOf(fields) ?? continuingHeader(headers),
    cursor: header(CURSOR_HEADER) || (!cursor && own && header(cursorName)) || cursorText(cursor),
  };
}

/** The rows that `Content-Range` says an answer has. PostgREST names no unit. */
export function rangeOf({
  headers,
}: PageResponse): { unit: string; first: number; last: number; total?: number } | undefined {
  const [isRange, unit = '', first, last, total] =
    /^(?!bytes)([a-z_]*)[ =]?(\d+)-(\d+)\/(\d+|\*)$/i.exec(String(headers['content-range'])) ?? [];
  if (!isRange) return undefined;
  return { unit, first: Number(first), last: Number(last), total: envelope.wholeNumber(total) };
}

/** A `count` is the total unless it could be the first page's length, or the size asked for. */
export function totalFromCount(
  { limit, size, firstSize = size }: PagingPlan,
  { count = 0 }: PageFacts,
  firstPageRows: number,
): number | undefined {
  const isEcho = !!limit && count === firstSize;
  return count > firstPageRows && !isEcho ? count : undefined;
}

/** Fewer may be a record's own parts, such as its tags, and are seldom all that fits on a page. */
export const MANY_ROWS = 10;

/** A list that a system has cut is nearly always of such a length, and a whole one seldom. */
export function isRound(rowCount: number): boolean {
  return rowCount >= 10 && (rowCount % 5 === 0 || Number.isInteger(Math.log2(rowCount)));
}

/** With the multiples of 50, the most rows that systems tend to give at once. */
export function isPageSize(rowCount: number): boolean {
  return [10, 20, 25, 30, 40, 60, 75].includes(rowCount) || (rowCount > 0 && rowCount % 50 === 0);
}

function objectIn(header: string): JsonObject {
  try {
    return header.startsWith('{') ? (JSON.parse(header) as JsonObject) : {};
  } catch {
    return {};
  }
}

function continuingHeader(headers: PageResponse['headers']): string | undefined {
  return Object.entries(headers).find(
    ([name, value]) =>
      CONTINUING_HEADER.test(envelope.plainName(name)) &&
      !/^(false|null|0|)$/i.test(String(value ?? '')),
  )?.[0];
}

function hrefOf(field: Json | undefined): string | undefined {
  const link = isJsonObject(field) ? (field.href ?? field.link ?? field.url ?? field.uri) : field;
  return typeof link === 'string' ? link : undefined;
}

/** A cursor in base64 may have a slash too, but has no query and seldom starts with one. */
function isAddress(text: string): boolean {
  return /\?|^https?:|^\.*\/(?![\w+/]{20,}={0,2}$)/.test(text);
}

function nextInHeader(header: string): string | undefined {
  return /<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"(?:[^"]*\s)?next[\s"]|next\b)/i.exec(header)?.[1];
}

function cursorText(field: Json | undefined): string | null | undefined {
  if (field === undefined) return undefined;
  const isEmpty = isJsonObject(field) ? Object.values(field).every((one) => !one) : !field;
  return isEmpty ? null : scalarText(field);
}
