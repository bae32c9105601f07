import { type calls, STANDING_UNDO } from '@bx/journal';
import type { Sql } from '@bx/runtime';

export interface Target {
  kind: 'cell' | 'run';
  id: string;
}

export interface Row extends Pick<calls.CallRow, 'id' | 'operation' | 'state' | 'sealedRequest'> {
  sealedPrint: Buffer | null;
  /** Of the session that made it. */
  subject: string;
  keyringId: string | null;
  /** An undo has taken it back, or may yet. */
  isUndone: boolean;
}

/**
 * What a cell or a run has written or may have, with its scripts and subagents, newest first. A
 * write that a repair repeated is listed as the one that was sent.
 */
export function listWrites(sql: Sql, { kind, id }: Target): Promise<Row[]> {
  return sql.query(
    `WITH RECURSIVE tree AS (
       SELECT id FROM cells WHERE tenant = $1 AND (id = $2 OR run_id = $3)
       UNION
       SELECT c.id FROM tree JOIN tasks t ON t.cell_id = tree.id JOIN cells c ON c.run_id = t.run_id
     ), made AS (
       SELECT DISTINCT coalesce(k.repeats_id, k.id) AS id FROM tree JOIN calls k ON k.cell_id = tree.id
       WHERE k.kind = 'write' AND k.state IN ('applied', 'sending', 'repeated')
     )
     SELECT k.id, k.operation, k.state, k.sealed_request, k.sealed_print, s.subject, s.keyring_id,
       EXISTS (${STANDING_UNDO}) AS is_undone
     FROM made JOIN calls k USING (id) JOIN cells c ON c.id = k.cell_id
       JOIN sessions s ON s.id = c.session_id
     ORDER BY k.first_sent_at DESC, k.seq DESC`,
    [sql.tenant, kind === 'cell' ? id : null, kind === 'run' ? id : null],
  );
}
