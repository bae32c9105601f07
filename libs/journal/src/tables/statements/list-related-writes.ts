import { revealed, type Sql } from '@bx/runtime';
import type { CallRow } from '../call-row.js';

/** A write that was applied and not undone, or may yet be, or that this cell's dry run has shown. */
export interface EarlierWrite extends Pick<CallRow, 'id' | 'cellId' | 'state' | 'target'> {
  fingerprint: string | null;
  outline: string | null;
  recordKey: string | null;
  isAgain: boolean;
  runId: string | null;
  /** Its cell failed or was cancelled, and neither a successful cell nor this one has repeated it. */
  awaitsRepair: boolean;
}

export interface Relations {
  cellId: string;
  runId: string | null;
  fingerprints: string[];
  /** Those of writes made with `.again`, on which only a failed cell's bear. */
  repairable: string[];
  outlines: string[];
  recordKeys: string[];
}

/** The writes with one of these hashes, and those of the run's failed cells, oldest first. */
export function listRelated(sql: Sql, related: Relations): Promise<EarlierWrite[]> {
  const { cellId, runId, fingerprints, outlines, recordKeys, repairable } = related;
  const hashes = [fingerprints, outlines, recordKeys, repairable].map((some) =>
    some.map((hash) => sql.sealer.disguise(hash)),
  );
  return sql.query(
    `WITH related AS MATERIALIZED (
       SELECT id FROM calls WHERE fingerprint = ANY ($4)
       UNION SELECT id FROM calls WHERE outline = ANY ($5)
       UNION SELECT id FROM calls WHERE record_key = ANY ($6)
       UNION SELECT k.id FROM cells c JOIN calls k ON k.cell_id = c.id
         WHERE c.run_id = $3 AND c.status = 'failed'
       UNION SELECT k.id FROM calls k JOIN cells c ON c.id = k.cell_id
         WHERE k.fingerprint = ANY ($7) AND k.cell_id <> $2 AND c.status IN ('failed', 'cancelled')
     )
     SELECT k.id, k.cell_id, k.state, k.is_again, ${revealed('k.target')},
       ${revealed('k.fingerprint')}, ${revealed('k.outline')}, ${revealed('k.record_key')},
       c.run_id, c.status IN ('failed', 'cancelled') AND NOT EXISTS (
         SELECT FROM calls r JOIN cells repair ON repair.id = r.cell_id
         WHERE r.repeats_id = k.id AND r.state <> 'not_sent'
           AND (repair.status = 'succeeded' AND NOT repair.dry_run OR repair.id = $2)
       ) AS awaits_repair
     FROM related JOIN calls k USING (id) JOIN cells c ON c.id = k.cell_id
     WHERE k.tenant = $1 AND k.kind = 'write' AND k.repeats_id IS NULL
       AND (k.state IN ('pending', 'sending', 'applied') OR k.state = 'dry_run' AND k.cell_id = $2)
       AND NOT EXISTS (SELECT FROM calls WHERE id = k.undone_by AND state = 'applied')
     ORDER BY k.seq`,
    [sql.tenant, cellId, runId, ...hashes],
  );
}
