import type { PagingConfig } from '@bx/config';
import { isJsonObject, type Json } from '@bx/contract';
import {
  fieldsAround,
  findNullRows,
  findRowsPath,
  isAside,
  isEnvelope,
  splitPath,
  totalOf,
  valueAt,
} from './envelope.js';
import { unlessRefused } from './page-errors.js';
import { factsOf, type FetchPage, type PageResponse } from './page-facts.js';
import { withParameter } from './page-url.js';
import {
  FOLLOW_LINKS,
  holdsOnlyRows,
  isRecord,
  type PagingPlan,
  presumePaging,
} from './paging-plan.js';

interface FirstResponse {
  /** The operation's path, as its description has it. */
  path: string;
  url: URL;
  response: PageResponse;
}

/** How to read a response whose operation declares no paging; undefined if it is not a list. */
export async function planFromResponse(
  first: FirstResponse,
  configured: PagingConfig | undefined,
  fetchPage: FetchPage,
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
    // An operation that is not paged ignores the parameter, or refuses it.
    const other = await unlessRefused(fetchPage(second));
    if (other && JSON.stringify(valueAt(other.body, rowsPath)) !== JSON.stringify(rows))
      return plan;
  }

  // An empty list must not turn into a record, except under a record's own path.
  const isEmptyList = rows.length === 0 && !path.includes('{');
  const isRows = isEmptyList || holdsOnlyRows(path, keys, rowsPath[0] ?? '');
  return isRows ? { ...FOLLOW_LINKS, rows: plan.rows, total: plan.total } : undefined;
}

function isList(path: string, body: Json): boolean {
  // A page of no rows may have null in their place. SCIM leaves them out.
  const around = fieldsAround(body, ['']);
  const omitted = 'totalResults' in around ? [''] : undefined;
  const noRows = totalOf(around) === 0 ? (findNullRows(body) ?? omitted) : undefined;
  const rowsPath = findRowsPath(body) ?? noRows;
  if (!rowsPath || rowsPath.length === 0) return !!rowsPath;
  const others = Object.keys(fieldsAround(body, rowsPath));
  return isEnvelope(
    path,
    others.filter((key) => !isAside(key, rowsPath[0])),
    '',
  );
}
