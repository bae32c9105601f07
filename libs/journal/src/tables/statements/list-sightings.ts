import { revealed, type Sql } from '@bx/runtime';
import type { CallRow } from '../call-row.js';

/** A call through which a session may have seen a record. */
export interface Sighting extends Pick<CallRow, 'id' | 'kind' | 'operation' | 'matchKey'> {
  recordKey: string;
  sealedPrint: Buffer | null;
}

/**
 * A session's reads and applied writes with one of these keys, newest first, back to its last such
 * write. A fork has also seen what its source had seen by then.
 */
export function listSightings(
  sql: Sql,
  sessionId: string,
  recordKeys: string[],
): Promise<Sighting[]> {
  return sql.query(
    `WITH RECURSIVE lineage AS (
       SELECT id, forked_from, NULL::integer AS below FROM sessions WHERE tenant = $1 AND id = $2
       UNION ALL
       SELECT s.id, s.forked_from,
         least(fork.below, (SELECT min(number) FROM cells WHERE session_id = fork.id))
       FROM lineage fork JOIN sessions s ON s.id = fork.forked_from
     ), keyed AS MATERIALIZED (
       SELECT id, cell_id, kind, operation, match_key, record_key, sealed_print, finished_at FROM calls
       WHERE record_key = ANY ($3) AND (kind = 'read' OR state = 'applied')
     ), seen AS (
       SELECT k.* FROM keyed k JOIN cells c ON c.id = k.cell_id JOIN lineage l ON l.id = c.session_id
       WHERE l.below IS NULL OR c.number < l.below
     )
     SELECT id, kind, operation, ${revealed('match_key')}, ${revealed('record_key')}, sealed_print FROM seen
     WHERE finished_at >= coalesce((SELECT max(finished_at) FROM seen WHERE kind = 'write'), '-infinity')
     ORDER BY finished_at DESC`,
    [sql.tenant, sessionId, recordKeys.map((key) => sql.sealer.disguise(key))],
  );
}
