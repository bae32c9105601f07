import { BxError } from '@bx/contract';
import {
  addressBatches,
  binaryArray,
  type Keyring,
  SEALED_COLUMNS,
  type SealedLocation,
} from '@bx/runtime';
import type { OwnerSql } from './as-owner.js';

export interface Resealed {
  name: string;
  resealed: number;
  /** Sealed with a key that is not on the ring, or damaged. These are left as they are. */
  unreadable: number;
}

type Counts = Record<'resealed' | 'unreadable' | 'missed', number>;

/** Seals again, with the current key, whatever another key sealed. It is safe while bx runs. */
export async function* reseal(sql: OwnerSql, keyring: Keyring): AsyncGenerator<Resealed> {
  for (const sealed of SEALED_COLUMNS) {
    const { table, column } = sealed;
    const tally = { name: `${table}.${column}`, resealed: 0, unreadable: 0 };
    for (const { tenant } of await sql.query<{ tenant: string }>(
      `SELECT DISTINCT tenant FROM ${table}`,
    )) {
      // A row that bx changed or held meanwhile was passed over, so look until none is missed.
      let pass;
      do {
        pass = await resealOnce(sql, keyring, tenant, sealed);
        tally.resealed += pass.resealed;
      } while (pass.missed > 0);
      tally.unreadable += pass.unreadable;
    }
    yield tally;
  }
}

async function resealOnce(
  sql: OwnerSql,
  keyring: Keyring,
  tenant: string,
  { table, column, place, only = 'true' }: SealedLocation,
): Promise<Counts> {
  const header = keyring.headerFor(tenant);
  const isStale = `tenant = $1 AND substring(${column} FOR ${header.length}) <> $2 AND ${only}`;
  const stale = `SELECT ctid, octet_length(${column}) AS bytes FROM ${table} WHERE ${isStale}`;
  const counts = { resealed: 0, unreadable: 0, missed: 0 };

  await sql.query('BEGIN');
  for await (const addresses of addressBatches(sql, stale, [tenant, header])) {
    // Waiting for a row while holding others could deadlock with bx.
    const rows = await sql.query<{ ctid: string; sealed: Buffer; place: string }>(
      `SELECT ctid, ${column} AS sealed, ${place} AS place FROM ${table}
       WHERE ${isStale} AND ctid = ANY ($3) FOR NO KEY UPDATE SKIP LOCKED`,
      [tenant, header, addresses],
    );
    const fresh = rows.flatMap(({ ctid, place, sealed }) => {
      const plain = openIfPossible(keyring, tenant, place, sealed);
      return plain ? { ctid, sealed: keyring.seal(tenant, place, plain) } : [];
    });
    await sql.query(
      `UPDATE ${table} t SET ${column} = fresh.sealed
       FROM unnest($1::tid[], $2::bytea[]) AS fresh (address, sealed)
       WHERE t.ctid = fresh.address AND t.ctid = ANY ($1)`,
      [fresh.map(({ ctid }) => ctid), binaryArray(fresh.map(({ sealed }) => sealed))],
    );
    await sql.query('COMMIT AND CHAIN');
    counts.resealed += fresh.length;
    counts.unreadable += rows.length - fresh.length;
    counts.missed += addresses.length - rows.length;
  }
  await sql.query('COMMIT');
  return counts;
}

function openIfPossible(
  keyring: Keyring,
  ...args: Parameters<Keyring['open']>
): Buffer | undefined {
  try {
    return keyring.open(...args);
  } catch (error) {
    if (error instanceof BxError) return undefined;
    throw error;
  }
}
