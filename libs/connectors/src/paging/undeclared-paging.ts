import type { PagingConfig } from '@bx/config';
import { isJsonObject, type Json } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';
import { fieldsAround, findRowsPath, isAside, isEnvelope, splitPath, valueAt } from './envelope.js';
import { factsOf } from './page-facts.js';
import { withParameter } from './page-url.js';
import {
  FOLLOW_LINKS,
  holdsOnlyRows,
  isRecord,
  type PagingPlan,
  presumePaging,
} from './paging-plan.js';

/** How a system says that it has no such parameter, or no such page. */
const NO_SECOND_PAGE = [400, 404, 422];

interface FirstResponse {
  /** The operation's path, as its description has it. */
  path: string;
  url: URL;
  response: HttpResponse;
}

/** How to read a response whose operation declares no paging; undefined if it is not a list. */
export async function planFromResponse(
  first: FirstResponse,
  configured: PagingConfig | undefined,
  fetchPage: (url: URL) => Promise<HttpResponse>,
): Promise<PagingPlan | undefined> {
  const { path, url, response } = first;
  const { body } = response;
  const rowsPath = configured?.rows ? splitPath(body, configured.rows) : [];
  const rows = valueAt(body, rowsPath);
  const keys = isJsonObject(body) ? Object.keys(body) : [];
  if (!configured?.rows || !Array.isArray(rows) || isRecord(path, keys)) {
    return isList(path, body) ? FOLLOW_LINKS : undefined;
  }

  const plan = presumePaging(configured);
  const facts = factsOf(plan, response, rowsPath);
  if (plan.style === 'cursor' || plan.style === 'link') {
    if (facts.link || facts.cursor !== undefined) return plan;
  } else if (plan.style === 'odata' && facts.link) {
    return plan;
  } else if (plan.style !== 'after' && rows.length > 0 && facts.total !== rows.length) {
    const passed = plan.style === 'page' ? 1 : rows.length;
    const second = withParameter(url, plan.position ?? '', plan.first + passed);
    if (await hasOtherRows(fetchPage(second), rowsPath, rows)) return plan;
  }

  // An empty list must not turn into a record, except under a record's own path.
  const isEmptyList = rows.length === 0 && !path.includes('{');
  const isRows = isEmptyList || holdsOnlyRows(path, keys, rowsPath[0] ?? '');
  return isRows ? { ...FOLLOW_LINKS, rows: plan.rows, total: plan.total } : undefined;
}

function isList(path: string, body: Json): boolean {
  const rowsPath = findRowsPath(body);
  if (!rowsPath || rowsPath.length === 0) return !!rowsPath;
  const others = Object.keys(fieldsAround(body, rowsPath));
  return isEnvelope(
    path,
    others.filter((key) => !isAside(key, rowsPath[0])),
    '',
  );
}

/** An operation that is not paged ignores the parameter, or refuses it. */
async function hasOtherRows(
  second: Promise<HttpResponse>,
  rowsPath: string[],
  firstRows: Json[],
): Promise<boolean> {
  try {
    return JSON.stringify(valueAt((await second).body, rowsPath)) !== JSON.stringify(firstRows);
  } catch (error) {
    if (error instanceof UpstreamError && NO_SECOND_PAGE.includes(error.facts.status ?? 0)) {
      return false;
    }
    throw error;
  }
}
