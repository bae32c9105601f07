import { SEALED, type Sql } from '@bx/runtime';
import type { SnapshotRow } from './snapshots.js';

/** A cell's clock readings, as its kernel recorded them. */
export interface Clock {
  readings: number;
  tape: string;
}

/** A cell that is part of a session's state, with all that a replay needs. */
export interface PastCell {
  id: string;
  number: number;
  language: string;
  code: string;
  seed: string;
  fileIds: string[];
  clock: Clock | null;
  outputSha256: Buffer;
}

type StoredCell = Omit<PastCell, 'outputSha256'> & {
  outputDigest: string | null;
  snapshot: SnapshotRow | null;
};

export interface History {
  /** The state after `snapshot.cellId`. Without one, the cells start from an empty session. */
  snapshot?: SnapshotRow;
  cells: PastCell[];
}

/** How to rebuild the state after a cell: the nearest snapshot whose engine matches a pattern, and the cells since. */
export async function leadingTo(
  sql: Sql,
  cellId: string,
  enginePattern: string | null = null,
): Promise<History> {
  const rows = await sql.query<StoredCell>(
    `WITH RECURSIVE chain AS (
       SELECT $2::uuid AS id, 0 AS depth
       UNION ALL
       SELECT c.parent_id, depth + 1 FROM chain JOIN cells c USING (id)
       WHERE NOT EXISTS (SELECT FROM snapshots WHERE cell_id = c.id AND engine ~ $3)
     )
     SELECT c.id, c.number, c.language, c.seed, c.file_ids, ${SEALED.code.of('c')},
       ${SEALED.cellClock.of('c')}, ${SEALED.outputDigest.of('c')},
       (SELECT json_build_object('id', id, 'sessionId', session_id, 'cellId', cell_id,
          'engine', engine, 'chunks', chunks, 'bytes', bytes, 'pinned', pinned)
        FROM snapshots WHERE cell_id = c.id AND engine ~ $3 ORDER BY pinned DESC LIMIT 1) AS snapshot
     FROM chain JOIN cells c USING (id) WHERE c.tenant = $1 ORDER BY depth DESC`,
    [sql.tenant, cellId, enginePattern],
  );
  const snapshot = rows[0]?.snapshot ?? undefined;
  const cells = rows.slice(snapshot ? 1 : 0).map(({ outputDigest, ...cell }) => ({
    ...cell,
    outputSha256: Buffer.from(outputDigest ?? '', 'hex'),
  }));
  return { snapshot, cells };
}

/** For a cell that has asked a person: by each write's id, a hash of what it had printed by then. */
export async function printedForApprovers(sql: Sql, cellId: string): Promise<Map<string, string>> {
  const rows = await sql.query<{ id: string; clock: { printed?: string } }>(
    `SELECT id, ${SEALED.callClock.of()} FROM calls
     WHERE tenant = $1 AND cell_id = $2 AND kind NOT IN ('read', 'task')
       AND sealed_clock IS NOT NULL AND EXISTS (SELECT FROM approvals WHERE cell_id = $2)`,
    [sql.tenant, cellId],
  );
  return new Map(
    rows.flatMap(({ id, clock: { printed } }) =>
      printed === undefined ? [] : [[id, printed] as const],
    ),
  );
}
