import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { HttpResponse } from '../http/upstream.js';
import * as envelope from './envelope.js';
import type { PagingPlan } from './paging-plan.js';

const TOTAL_HEADER = /^x?(wp|pagination)?total(count|items|records|results)?$/;
const PAGE_COUNT_HEADER = /^x?(wp|pagination)?(totalpages|pagecount)$/;
const CURSOR_HEADER = /^x?(ms)?(next(page)?(cursor|token)|continuation(token)?)$/;
const CONTINUING_HEADER = /(nextrange|hasmore|hasnext(page)?|truncated)$/;

export type PageResponse = Pick<HttpResponse, 'body' | 'headers'>;
export type FetchPage = (url: URL) => Promise<PageResponse>;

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
  /** It is a range of a list of unknown length. */
  isRange?: boolean;
  /** In some systems this is the whole list's, and in others one page's. */
  count?: number;
}

export function factsOf(plan: PagingPlan, response: PageResponse, rowsPath: string[]): PageFacts {
  const { body, headers } = response;
  const at = (path: string): Json | undefined =>
    envelope.valueAt(body, envelope.splitPath(body, path));
  const header = (name: RegExp): string =>
    Object.entries(headers)
      .flatMap(([key, value]) => (name.test(envelope.plainName(key)) ? (value ?? []) : []))
      .join(',');
  const rangeTotal = /^(?!bytes).*\/(\d+|\*)$/.exec(header(/^contentrange$/))?.[1];
  const fields = {
    ...objectIn(header(/^x?pagination$/)),
    ...envelope.fieldsAround(body, rowsPath),
  };

  const isLinkSet = plan.style === 'link' && !!plan.next;
  const link = hrefOf(isLinkSet ? at(plan.next ?? '') : envelope.nextLinkOf(fields));
  const cursor = plan.next
    ? at(plan.next)
    : envelope.nextCursorOf(fields, plan.style === 'cursor' ? plan.position : undefined);
  return {
    total:
      envelope.wholeNumber(plan.total && at(plan.total)) ??
      envelope.totalOf(fields) ??
      envelope.wholeNumber(header(TOTAL_HEADER) || rangeTotal),
    count: envelope.countOf(fields),
    pageCount: envelope.pageCountOf(fields) ?? envelope.wholeNumber(header(PAGE_COUNT_HEADER)),
    hasMore: envelope.hasMore(fields),
    namesNext: header(/^xnextpage$/) ? true : envelope.namesNextPage(fields),
    link: link && (isLinkSet || isAddress(link)) ? link : nextInHeader(header(/^link$/)),
    continuation: envelope.continuationOf(fields) ?? continuingHeader(headers),
    isRange: rangeTotal === '*',
    cursor: header(CURSOR_HEADER) || cursorText(cursor),
  };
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

/** A list that a system has cut is nearly always of such a length, and a whole one seldom. */
export function isRound(rowCount: number): boolean {
  return rowCount >= 10 && (rowCount % 5 === 0 || Number.isInteger(Math.log2(rowCount)));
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
      !/^(false|0|)$/i.test(String(value ?? '')),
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
