// A file's bytes are a column of its row, and chunks have tables. Both go when their owner does.

import { binaryArray, type Sql } from '@bx/runtime';
import pg from 'pg';
import type { BlobName, SingleBlobName } from './blob-name.js';

/** With an `objectId`, what is sealed is the key to that object. Without one, it is the data. */
export interface BlobRow {
  sealed: Buffer;
  objectId: string | null;
}

const HOMES = {
  upload: { column: 'sealed_bytes', from: 'files WHERE (tenant, id)' },
  artifact: { column: 'sealed_bytes', from: 'artifacts WHERE (tenant, id)' },
  rows: { column: 'sealed_rows', from: 'call_chunks WHERE (tenant, call_id, place)' },
  snapshot: { column: 'sealed_bytes', from: 'snapshot_chunks WHERE (tenant, snapshot_id, place)' },
};

export async function put(
  sql: Sql,
  name: SingleBlobName,
  { sealed, objectId }: BlobRow,
): Promise<void> {
  const [text, ...key] = insertOf(name);
  await sql.query(text, [sql.tenant, sealed, objectId, ...key]);
}

export async function putChunks(
  sql: Sql,
  { cellId, callId }: { cellId: string; callId: string },
  chunks: (BlobRow & { place: number })[],
): Promise<void> {
  await sql.query(
    `INSERT INTO call_chunks (tenant, cell_id, call_id, place, sealed_rows, object_id)
     SELECT $1, $2, $3, * FROM unnest($4::int[], $5::bytea[], $6::uuid[])`,
    [
      ...[sql.tenant, cellId, callId],
      chunks.map(({ place }) => place),
      binaryArray(chunks.map(({ sealed }) => sealed)),
      chunks.map(({ objectId }) => objectId),
    ],
  );
}

/** `sealed` is empty if the row is missing, which then fails to open. */
export async function get(sql: Sql, name: BlobName): Promise<BlobRow> {
  const { column, from } = HOMES[name.kind];
  const key = [sql.tenant, name.id, ...('place' in name ? [String(name.place)] : [])];
  const sealed = await sql.bytes(
    `SELECT ${column} FROM ${from} = (${key.map(pg.escapeLiteral).join()}) AND object_id IS NULL`,
  );
  if (sealed.length > 0) return { sealed, objectId: null };

  const [row] = await sql.query<BlobRow>(
    `SELECT ${column} AS sealed, object_id FROM ${from} = (${key.map((_, at) => `$${at + 1}`).join()})`,
    key,
  );
  return row ?? { sealed, objectId: null };
}

function insertOf(name: SingleBlobName): [text: string, ...key: unknown[]] {
  const set = 'SET sealed_bytes = $2, object_id = $3 WHERE tenant = $1 AND id = $4';
  const values = 'VALUES ($1, $4, $5, $6, $2, $3)';
  switch (name.kind) {
    case 'upload':
      return [`UPDATE files ${set}`, name.id];
    case 'artifact':
      return [`UPDATE artifacts ${set}`, name.id];
    case 'snapshot':
      return [`INSERT INTO snapshot_chunks ${values}`, name.sessionId, name.id, name.place];
  }
}
