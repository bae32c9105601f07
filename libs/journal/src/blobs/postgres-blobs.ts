import type { Sql } from '@bx/runtime';
import pg from 'pg';
import type { BlobName, BlobStore } from './blob-store.js';

/** A file's bytes are a column of its row, and chunks have tables. Both go when their owner does. */
export class PostgresBlobs implements BlobStore {
  async put(sql: Sql, name: BlobName, sealed: Buffer): Promise<void> {
    const [text, ...key] = insertOf(name);
    await sql.query(text, [sql.tenant, sealed, ...key]);
  }

  get(sql: Sql, name: BlobName): Promise<Buffer> {
    const key = [sql.tenant, name.id, ...('place' in name ? [String(name.place)] : [])];
    return sql.bytes(`${SELECTS[name.kind]} = (${key.map(pg.escapeLiteral).join(', ')})`);
  }
}

const SELECTS = {
  upload: 'SELECT sealed_bytes FROM files WHERE (tenant, id)',
  artifact: 'SELECT sealed_bytes FROM artifacts WHERE (tenant, id)',
  rows: 'SELECT sealed_rows FROM call_chunks WHERE (tenant, call_id, place)',
  snapshot: 'SELECT sealed_bytes FROM snapshot_chunks WHERE (tenant, snapshot_id, place)',
};

function insertOf(name: BlobName): [text: string, ...key: unknown[]] {
  switch (name.kind) {
    case 'upload':
      return ['UPDATE files SET sealed_bytes = $2 WHERE tenant = $1 AND id = $3', name.id];
    case 'artifact':
      return ['UPDATE artifacts SET sealed_bytes = $2 WHERE tenant = $1 AND id = $3', name.id];
    case 'rows':
      return [
        'INSERT INTO call_chunks VALUES ($1, $3, $4, $5, $2)',
        name.cellId,
        name.id,
        name.place,
      ];
    case 'snapshot':
      return [
        'INSERT INTO snapshot_chunks VALUES ($1, $3, $4, $5, $2)',
        name.sessionId,
        name.id,
        name.place,
      ];
  }
}
