import { SEALED, type Sql, traceparent } from '@bx/runtime';
import { LIVE_OWNER } from '../workers.js';

export interface NewCellRow {
  id: string;
  sessionId: string;
  runId?: string;
  keyId: string;
  roles: string[];
  language: string;
  code: string;
  dryRun: boolean;
}

export interface Queued {
  /** The live worker that owns the cell's session. */
  ownerId: string | null;
}

/** Nothing if the session has ended. */
export async function insert(sql: Sql, cell: NewCellRow): Promise<Queued | undefined> {
  const [row] = await sql.query<Queued>(
    `WITH s AS (
       UPDATE sessions SET cell_count = cell_count + 1
       WHERE tenant = $1 AND id = $2 AND end_reason IS NULL RETURNING cell_count, worker_id, file_ids
     ), inserted AS (
       INSERT INTO cells
         (tenant, session_id, id, run_id, key_id, roles, language, sealed_code, dry_run, traceparent,
          number, file_ids)
       SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, cell_count, file_ids FROM s
       ON CONFLICT (id) DO NOTHING
     )
     SELECT ${LIVE_OWNER} AS owner_id FROM s`,
    [
      ...[sql.tenant, cell.sessionId, cell.id, cell.runId, cell.keyId, cell.roles],
      ...[cell.language, SEALED.code.seal(sql, cell.id, cell.code), cell.dryRun, traceparent()],
    ],
  );
  return row;
}
