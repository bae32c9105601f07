import { CallEntity, type calls } from '@bx/journal';
import { Any, IsNull, Not, type Sql } from '@bx/runtime';

export { type Source, sourcesOf } from './statements/sources-of.js';

/** From now on, whatever hides the source's data also hides this session. */
export async function addScriptSource(
  sql: Sql,
  sessionId: string,
  sourceId: string,
): Promise<void> {
  await sql.query(
    `UPDATE sessions SET script_sources = script_sources || $3::uuid
     WHERE tenant = $1 AND id = $2 AND NOT $3::uuid = ANY (script_sources)`,
    [sql.tenant, sessionId, sourceId],
  );
}

export type SeenCall = Pick<calls.CallRow, 'id' | 'operation' | 'kind' | 'sealedRequest'>;

/**
 * Those of its rehearsals too. A task's answer comes from a session that is itself a source, and the
 * catalog holds no data.
 */
export function callsOfCell(sql: Sql, cellId: string): Promise<SeenCall[]> {
  return sql.query(
    `SELECT id, operation, kind, sealed_request FROM calls
     WHERE tenant = $1 AND cell_id = $2 AND kind <> 'task'
       AND operation NOT IN ('catalog.search', 'catalog.describe')
     ORDER BY seq`,
    [sql.tenant, cellId],
  );
}

export interface Chunk {
  callId: string;
  place: number;
}

/** Every chunk that a cell was sent, also those of a list that failed or never ended. */
export function chunksOfCell(sql: Sql, cellId: string): Promise<Chunk[]> {
  return sql.query(
    'SELECT call_id, place FROM call_chunks WHERE tenant = $1 AND cell_id = $2 ORDER BY place',
    [sql.tenant, cellId],
  );
}

/** Those of these calls whose outcome is in the journal. */
export async function journalledAmong(sql: Sql, callIds: string[]): Promise<Set<string>> {
  const rows = await sql.repository(CallEntity).find({
    select: { id: true },
    where: { tenant: sql.tenant, id: Any(callIds), sealedOutcome: Not(IsNull()) },
  });
  return new Set(rows.map(({ id }) => id));
}
