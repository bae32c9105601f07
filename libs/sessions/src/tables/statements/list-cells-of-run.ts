import type { CellResult, ScriptCell } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';

export interface PastCell extends ScriptCell {
  id: string;
  runId: string | null;
  dryRun: boolean;
  result: CellResult;
  /** It ran to its end or to an error, so later cells saw its variables. */
  isKept: boolean;
  called: string[];
  startsSubagents: boolean;
  /** It asked for a write, or for another script. */
  acts: boolean;
  /** It sent a write, or showed one in a dry run, that no repair made again. */
  hasOwnWrites: boolean;
}

/** The run's cells, and the earlier ones that their variables came from. */
export function listCells(sql: Sql, runId: string): Promise<PastCell[]> {
  return sql.query(
    `WITH RECURSIVE used AS (
       SELECT id, parent_id FROM cells WHERE tenant = $1 AND run_id = $2
       UNION
       SELECT c.id, c.parent_id FROM used JOIN cells c ON c.id = used.parent_id
     )
     SELECT c.id, c.run_id, c.dry_run, c.language, ${SEALED.code.of('c')}, ${SEALED.result.of('c')},
       c.sealed_output_digest IS NOT NULL AS is_kept,
       ARRAY(SELECT DISTINCT operation FROM calls WHERE cell_id = c.id AND kind <> 'planned') AS called,
       EXISTS (
         SELECT FROM calls WHERE cell_id = c.id AND kind = 'task' AND operation = 'task.run'
       ) AS starts_subagents,
       EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind <> 'read') AS acts,
       EXISTS (
         SELECT FROM calls k WHERE cell_id = c.id AND kind = 'write'
           AND state IN ('applied', 'sending', 'dry_run') AND NOT EXISTS (
             SELECT FROM cells repair JOIN calls r ON r.cell_id = repair.id
             WHERE repair.run_id = $2 AND repair.status = 'succeeded'
               AND (r.repeats_id = k.id OR k.state = 'dry_run' AND r.fingerprint = k.fingerprint)
           )
       ) AS has_own_writes
     FROM used JOIN cells c USING (id) ORDER BY c.number`,
    [sql.tenant, runId],
  );
}
