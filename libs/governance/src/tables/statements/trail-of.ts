// What flows read of a tree's journal. `rehearsed` is the cell whose rehearsed reads count too.

import type { calls, runs } from '@bx/journal';
import { SEALED, type Sql } from '@bx/runtime';
import type { Source } from './sources-of.js';

interface Result {
  callId: string;
  operation: string;
  kind: calls.CallRow['kind'] | null;
}

/** How many of the cells' calls have given the code something, and those of them after `seq`. */
export async function listResults(
  sql: Sql,
  cellIds: string[],
  rehearsed: string | null,
  seq: number,
): Promise<{ total: number; later: (Result & { seq: number })[] }> {
  const [row] = await sql.query<{ total: number; later: (Result & { seq: number })[] | null }>(
    `SELECT count(*) AS total, json_agg(
         json_build_object('callId', id, 'operation', operation, 'kind', kind, 'seq', seq) ORDER BY seq
       ) FILTER (WHERE seq > $4) AS later
     FROM calls
     WHERE tenant = $1 AND cell_id = ANY ($2) AND state NOT IN ('pending', 'sending', 'not_sent')
       AND (kind IN ('read', 'write') OR kind = 'planned' AND cell_id = $3 AND sealed_request IS NULL)
       AND operation NOT IN ('catalog.search', 'catalog.describe')`,
    [sql.tenant, cellIds, rehearsed, seq],
  );
  return { total: row?.total ?? 0, later: row?.later ?? [] };
}

/** A list that has not ended has no call yet, so its audit record says whose rows these are. */
export function listChunks(
  sql: Sql,
  cellIds: string[],
  rehearsed: string | null,
): Promise<(Result & { place: number })[]> {
  return sql.query(
    `SELECT * FROM (
       SELECT c.call_id, c.place, k.kind, coalesce(k.operation, (
           SELECT detail::json ->> 'operation' FROM audit_records
           WHERE call_id = c.call_id AND kind = 'call.chunk' LIMIT 1
         )) AS operation
       FROM call_chunks c LEFT JOIN calls k ON k.id = c.call_id
       WHERE c.tenant = $1 AND c.cell_id = ANY ($2)
         AND (k.kind IS DISTINCT FROM 'planned' OR c.cell_id = $3)
     ) chunks WHERE operation IS NOT NULL ORDER BY place`,
    [sql.tenant, cellIds, rehearsed],
  );
}

/** The runs that a caller or a schedule started, and not code. */
export function listWishes(
  sql: Sql,
  sources: Source[],
): Promise<{ goal: string; terms: runs.Terms }[]> {
  return sql.query(
    `SELECT ${SEALED.goal.of('r')}, ${SEALED.terms.of('r')}
     FROM unnest($2::uuid[], $3::timestamptz[]) AS source (id, until)
       JOIN runs r ON r.session_id = source.id AND r.created_at <= source.until
     WHERE r.tenant = $1 AND r.parent_cell_id IS NULL`,
    [sql.tenant, sources.map(({ id }) => id), sources.map(({ until }) => until)],
  );
}
