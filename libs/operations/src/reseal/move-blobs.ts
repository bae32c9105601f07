import type { Blobs } from '@bx/journal';
import { addressBatches, BLOB_COLUMNS, type Keyring, type SealedLocation } from '@bx/runtime';
import type { OwnerSql } from './as-owner.js';

/** Moves the blobs that Postgres holds to the store. It is safe while bx runs, and can be run again. */
export async function* moveBlobs(
  sql: OwnerSql,
  keyring: Keyring,
  blobs: Blobs,
): AsyncGenerator<{ table: string; moved: number }> {
  for (const location of BLOB_COLUMNS) {
    const { table, column, only = 'true' } = location;
    const select = `SELECT ctid, octet_length(${column}) AS bytes FROM ${table}
      WHERE object_id IS NULL AND ${only}`;
    let moved = 0;
    // A row that bx changed meanwhile has a new address, so look until none is left.
    for (let found = true; found;) {
      found = false;
      await sql.query('BEGIN');
      for await (const addresses of addressBatches(sql, select)) {
        found = true;
        for (const address of addresses)
          if (await moveOne(sql, keyring, blobs, location, address)) moved++;
      }
      await sql.query('COMMIT');
    }
    yield { table, moved };
  }
}

async function moveOne(
  sql: OwnerSql,
  keyring: Keyring,
  blobs: Blobs,
  { table, column, place, only = 'true' }: SealedLocation,
  address: string,
): Promise<boolean> {
  const [row] = await sql.query<{ tenant: string; sealed: Buffer; place: string }>(
    `SELECT tenant, ${column} AS sealed, ${place} AS place FROM ${table}
     WHERE ctid = $1 AND object_id IS NULL AND ${only} FOR NO KEY UPDATE SKIP LOCKED`,
    [address],
  );
  if (row) {
    const bytes = keyring.open(row.tenant, row.place, row.sealed);
    const { sealed, objectId } = await blobs.keep(row.tenant, row.place, bytes);
    const update = `UPDATE ${table} SET ${column} = $2, object_id = $3 WHERE ctid = $1`;
    await sql.query(update, [address, sealed, objectId]);
  }
  await sql.query('COMMIT AND CHAIN');
  return !!row;
}
