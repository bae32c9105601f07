import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Reply } from '@bx/plugin';
import { probedParameters } from '../paging/bounds.js';
import { findNullRows, findRowsPath, splitPath, valueAt } from '../paging/envelope.js';
import { needsPaging } from '../paging/list-check.js';
import type { PageResponse } from '../paging/page-facts.js';
import { withPagingFields } from '../paging/paging-fields.js';
import { isRecord, pagingParameters, type PagingPlan } from '../paging/paging-plan.js';
import { givenTo } from '../paging/probe-further.js';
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

type ToolResponse = PageResponse & Pick<ToolAnswer, 'reply'>;

/** Calls a tool that only reads. A list is paged to its end, or refused if it may be short. */
export async function readTool(
  { plan, bounds }: NonNullable<ResultShape['paging']>,
  args: JsonObject,
  first: number | undefined,
  call: (args: JsonObject, isList?: boolean) => Promise<ToolAnswer>,
): Promise<Reply> {
  const answer = await call(args);
  const { reply } = answer;
  // Code that names a position is paging by itself.
  if (givenTo(args, plan?.position ?? '') !== undefined) return reply;
  const opening = asResponse(answer);
  const isText = reply.kind === 'text' && (reply.parts?.length ?? 0) > 1;
  if (reply.kind !== 'value' && !isText) {
    if (!answer.nextCursor) return reply;
    throw needsPaging('it has more pages, and they are not data');
  }

  const isPaged = !!plan && hasRows(opening.body, plan);
  const known = [...pagingParameters(plan), ...probedParameters(bounds)];
  const fetchPage = async ({ searchParams }: URL): Promise<ToolResponse> => {
    const pairs = [...searchParams];
    if (pairs.some(([name]) => !known.includes(name)))
      throw needsPaging('a tool cannot be given the link to its next page');
    const paged = withPagingFields(args, pairs, plan) as JsonObject;
    return asResponse(await call(paged, Array.isArray(opening.body)));
  };
  const read = { path: '', url: PLACE, bounds, first, given: args, fetchPage };
  const whole = await readWhole({ ...read, plan: isPaged ? plan : undefined }, opening);
  if (!('pages' in whole)) return whole.response.reply;
  if (isPaged && !isText) return { kind: 'list', pages: whole.pages };

  const pages = await Array.fromAsync(whole.pages);
  const rows = pages.flatMap((page) => page.rows);
  if (isText)
    return { kind: 'text', value: rows.map(scalarText).join('\n'), parts: rows.map(scalarText) };
  // A result that was whole in one piece keeps its form.
  return pages.length > 1 ? { kind: 'value', value: rows } : (whole.response ?? opening).reply;
}

function hasRows(value: Json, { rows }: PagingPlan): boolean {
  if (!isJsonObject(value)) return Array.isArray(value);
  if (rows) return valueAt(value, splitPath(value, rows)) !== undefined;
  return !isRecord('', Object.keys(value)) && !!(findRowsPath(value) ?? findNullRows(value));
}

function asResponse({ reply, nextCursor }: ToolAnswer): ToolResponse {
  const body = (reply.kind === 'text' && reply.parts) || reply.value;
  return { reply, body, headers: nextCursor ? { 'next-cursor': nextCursor } : {} };
}
