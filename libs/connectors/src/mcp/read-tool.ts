import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Reply } from '@bx/plugin';
import { findNullRows, findRowsPath, splitPath, valueAt } from '../paging/envelope.js';
import { incompleteList, SET_PAGING } from '../paging/list-check.js';
import type { PageResponse } from '../paging/page-facts.js';
import { withParameter } from '../paging/page-url.js';
import { withPagingFields } from '../paging/paging-fields.js';
import { isRecord, type PagingPlan } from '../paging/paging-plan.js';
import { readWhole } from '../paging/read-whole.js';
import type { ResultShape } from './result-shape.js';
import type { ToolReply } from './tool-reply.js';

/** Paging keeps its place in a URL. This one is never fetched: its parameters become arguments. */
const PLACE = new URL('https://tool.invalid/');

export interface ToolAnswer {
  reply: ToolReply;
  /** Beside the result's content, as the protocol's own lists have it. */
  nextCursor?: string;
}

/** Calls a tool that only reads. A list is paged to its end, or refused if it may be short. */
export async function readTool(
  { plan, bounds }: NonNullable<ResultShape['paging']>,
  args: JsonObject,
  first: number | undefined,
  call: (args: JsonObject) => Promise<ToolAnswer>,
): Promise<Reply> {
  const given = (name = ''): Json => valueAt(args, name.split('.')) ?? null;
  let answer = await call(args);
  const { reply } = answer;
  // Code that names a position is paging by itself.
  if (given(plan?.position) !== null) return reply;
  if (reply.kind !== 'value') {
    if (!answer.nextCursor) return reply;
    throw incompleteList(`it has more pages, and they are not data. ${SET_PAGING}`);
  }

  const { name: size = '' } = bounds.size ?? {};
  const isPaged = !!plan && hasRows(reply.value, plan);
  const url =
    given(size) === null || plan ? PLACE : withParameter(PLACE, size, scalarText(given(size)));
  const fetchPage = async ({ searchParams }: URL): Promise<PageResponse> => {
    const pairs = [...searchParams];
    if (
      pairs.some(
        ([name]) => ![size, plan?.position, plan?.limit, bounds.unexplained].includes(name),
      )
    ) {
      throw incompleteList(`a tool cannot be given the link to its next page. ${SET_PAGING}`);
    }
    answer = await call(withPagingFields(args, pairs, plan) as JsonObject);
    return asResponse(answer);
  };
  const read = { path: '', url, plan: isPaged ? plan : undefined, bounds, first, fetchPage };
  const whole = await readWhole(read, asResponse(answer));
  if (!('pages' in whole)) return answer.reply;
  if (isPaged) return { kind: 'list', pages: whole.pages };

  // A result that was whole in one piece keeps its form.
  const pages = await Array.fromAsync(whole.pages);
  return pages.length > 1
    ? { kind: 'value', value: pages.flatMap(({ rows }) => rows) }
    : answer.reply;
}

function hasRows(value: Json, { rows }: PagingPlan): boolean {
  if (!isJsonObject(value)) return Array.isArray(value);
  if (rows) return valueAt(value, splitPath(value, rows)) !== undefined;
  return !isRecord('', Object.keys(value)) && !!(findRowsPath(value) ?? findNullRows(value));
}

function asResponse({ reply, nextCursor }: ToolAnswer): PageResponse {
  return { body: reply.value, headers: nextCursor ? { 'next-cursor': nextCursor } : {} };
}
