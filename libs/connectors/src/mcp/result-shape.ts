import type { ToolSettings } from '@bx/config';
import type { Operation } from '@bx/plugin';
import type { Tool } from '@modelcontextprotocol/client';
import { OpenApiDocument, type Schema } from '../openapi/document.js';
import { candidatesIn } from '../openapi/import-paging.js';
import { findDeclaredRows } from '../openapi/import-response.js';
import { describeResult, withNumbersOf } from '../openapi/schema-fields.js';
import { flattenOrAny } from '../openapi/schema-shapes.js';
import { type Bounds, boundsOf } from '../paging/bounds.js';
import { anyOf, wordsOf } from '../paging/envelope.js';
import {
  type PagingPlan,
  planAsConfigured,
  planPaging,
  type QueryParameter,
} from '../paging/paging-plan.js';

const READING_VERB = anyOf('get find query fetch read lookup show select filter');
/** Plurals that name one thing, and words that only end as plurals do. */
const ONE_THING = anyOf(`.*(ss|us|is|ics) details stats totals counts settings preferences options
  contents credentials permissions capabilities exists has as`);

/** What a tool's results look like, whatever their length. */
export interface ResultShape {
  /** The Python SDK puts whatever is not an object under `result`. */
  isWrapped: boolean;
  /** It sends a list as one block for each item, so that one item looks like no list. */
  blocksAreItems: boolean;
  /** Absent where results are returned as they are. */
  paging?: { plan?: PagingPlan; bounds: Bounds };
  returns: Operation['returns'];
}

export function shapeOf(tool: Tool, isRead: boolean, settings?: ToolSettings): ResultShape {
  const output = (tool.outputSchema ?? {}) as Schema;
  const document = new OpenApiDocument(output as object);
  const isWrapped = isWrapper(output);
  const shape = flattenOrAny(document, isWrapped ? output.properties?.result : output);
  const rows = findDeclaredRows(document, { path: '', shape }, settings?.paging?.rows);

  const isPageable = isRead && settings?.paging !== null;
  const parameters = parametersOf(tool);
  const hasNoRows =
    !!tool.outputSchema &&
    !rows &&
    (Object.keys(shape.properties).length > 0 || shape.type === 'string');
  const found = hasNoRows ? undefined : planOf(parameters, settings);
  const plan =
    isPageable && found ? { rows: rows?.path.join('.') || undefined, ...found } : undefined;
  const blocksAreItems =
    settings?.list ??
    (!tool.outputSchema && (plan?.style === 'cursor' || isNamedAsList(tool, isRead)));

  const list = rows?.path.length === 0 || (!!plan && !!rows);
  const row = rows ? describeResult(document, rows.row) : { fields: [] };
  return {
    isWrapped,
    blocksAreItems,
    paging: isPageable
      ? { plan, bounds: boundsOf(parameters, settings?.paging ?? undefined) }
      : undefined,
    returns: {
      list: list || !!settings?.list,
      ...(list ? row : withNumbersOf(describeResult(document, shape), row)),
    },
  };
}

/** A model of the server's own that has only a `result` bears its own title, or is closed. */
function isWrapper(schema: Schema & { title?: string }): boolean {
  if (Object.keys(schema.properties ?? {}).join() !== 'result') return false;
  if ('x-fastmcp-wrap-result' in schema) return true;
  const isOwn = '$schema' in schema || 'additionalProperties' in schema;
  return !isOwn && (schema.title ?? 'Output').endsWith('Output');
}

function parametersOf({ inputSchema }: Tool): QueryParameter[] {
  const document = new OpenApiDocument(inputSchema as object);
  const { properties } = flattenOrAny(document, inputSchema as Schema);
  return Object.entries(properties).flatMap(([name, schema]) =>
    candidatesIn(document, { name, in: 'body', schema }),
  );
}

/** In MCP, a page without a next cursor is the last. */
function planOf(parameters: QueryParameter[], settings?: ToolSettings): PagingPlan | undefined {
  if (settings?.paging)
    return { ...planAsConfigured(parameters, settings.paging), declaresNext: true };
  const plan = planPaging('', parameters, [], undefined);
  // Tools seldom declare their largest page, and fail when asked for more.
  const { maximum } = parameters.find(({ name }) => name === plan?.limit)?.schema ?? {};
  return plan && { ...plan, limit: maximum ? plan.limit : undefined, declaresNext: true };
}

/** `list_stock`, `open_orders` and `get_orders_by_region`, but not `get_order` or `close_orders`. */
function isNamedAsList({ name, description = '' }: Tool, isRead: boolean): boolean {
  const [subject = ''] = wordsOf(name).split(/ (?:by|for|of|in|with|from|since) /);
  const words = subject.split(' ');
  if (/^(lists?|returns? (a|the) list)\b/i.test(description.trim())) return true;
  if (/^(list|search)$/.test(words[0] ?? '')) return true;
  const reads = isRead || words.length === 1 || words.some((word) => READING_VERB.test(word));
  if (!reads) return false;
  const noun = words.at(-1) ?? '';
  const isPlural = /s$|^(people|children)$/.test(noun) && !ONE_THING.test(noun);
  return isPlural || words.includes('list') || words.includes('search');
}
