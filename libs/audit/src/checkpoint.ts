import type { ChainPosition, Checkpoint } from '@bx/contract';
import type { Keyring, Sql } from '@bx/runtime';
import { signDocument } from './signatures.js';

/** The last record's hash depends on every record before it, so this pins the whole chain. */
export async function chainPosition(sql: Sql): Promise<ChainPosition> {
  const [last] = await sql.query<ChainPosition>(
    `SELECT seq AS records, encode(hash, 'hex') AS head FROM audit_records
     WHERE tenant = $1 ORDER BY seq DESC LIMIT 1`,
    [sql.tenant],
  );
  return last ?? { records: 0, head: '' };
}

export async function takeCheckpoint(sql: Sql, keyring: Keyring): Promise<Checkpoint> {
  const position = await chainPosition(sql);
  return signDocument(keyring, {
    type: 'bx.checkpoint',
    format: 1,
    tenant: sql.tenant,
    at: new Date().toISOString(),
    ...position,
  } as const);
}
