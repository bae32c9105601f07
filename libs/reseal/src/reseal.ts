import { BxError } from '@bx/errors';
import type { Keyring } from '@bx/keyring';
import type { OwnerSql } from './as-owner.js';

interface SealedColumn {
  table: string;
  column: string;
  /** SQL for the place that the bytes are bound to. It must be what their writer passes to `seal`. */
  place: string;
  only?: string;
}

/** Every column that the keyring seals. A test fails for one in the schema that is missing here. */
export const SEALED_COLUMNS: SealedColumn[] = [
  { table: 'calls', column: 'sealed_request', place: `'request ' || id` },
  { table: 'calls', column: 'sealed_outcome', place: `'outcome ' || id` },
  { table: 'calls', column: 'sealed_print', place: `'print ' || id` },
  { table: 'call_chunks', column: 'sealed_rows', place: `'chunk ' || call_id || ' ' || place` },
  {
    table: 'snapshot_chunks',
    column: 'sealed_bytes',
    place: `(SELECT 'snapshot ' || id || ' of ' || cell_id || ' ' || place FROM snapshots WHERE id = snapshot_id)`,
    only: 'snapshot_id IN (SELECT id FROM snapshots)',
  },
  { table: 'vault_batches', column: 'sealed_entries', place: `'vault ' || id` },
  { table: 'files', column: 'sealed_bytes', place: `'file ' || id || ' ' || name` },
  { table: 'artifacts', column: 'bytes', place: `'artifact ' || id`, only: 'format > 1' },
  { table: 'scripts', column: 'sealed_content', place: `'script ' || id` },
  { table: 'connector_tokens', column: 'sealed', place: `'connector token ' || id` },
];

const BATCH_ROWS = 500;

export interface Resealed {
  name: string;
  resealed: number;
  /** Sealed with a key that is not on the ring, or damaged. These are left as they are. */
  unreadable: number;
}

/** Seals again, with the current key, whatever another key sealed. It is safe while bx runs. */
export async function* reseal(sql: OwnerSql, keyring: Keyring): AsyncGenerator<Resealed> {
  for (const sealed of SEALED_COLUMNS) {
    const { table, column } = sealed;
    const tally = { name: `${table}.${column}`, resealed: 0, unreadable: 0 };
    for (const { tenant } of await sql.query<{ tenant: string }>(
      `SELECT DISTINCT tenant FROM ${table}`,
    )) {
      // A row that bx changed meanwhile is no longer at its address, so look until none is missed.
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
  { table, column, place, only = 'true' }: SealedColumn,
): Promise<Record<'resealed' | 'unreadable' | 'missed', number>> {
  const header = keyring.headerFor(tenant);
  const isStale = `tenant = $1 AND substring(${column} FOR ${header.length}) <> $2 AND ${only}`;
  const counts = { resealed: 0, unreadable: 0, missed: 0 };

  const resealRow = async (address: string): Promise<keyof typeof counts> => {
    const [row] = await sql.query<{ bytes: Buffer; place: string }>(
      `SELECT ${column} AS bytes, ${place} AS place FROM ${table} WHERE ${isStale} AND ctid = $3`,
      [tenant, header, address],
    );
    if (!row) return 'missed';
    const plain = openIfPossible(keyring, tenant, row.place, row.bytes);
    if (!plain) return 'unreadable';
    // The first bytes hold the nonce, so they show that this is still the value that was read.
    const updated = await sql.query(
      `UPDATE ${table} SET ${column} = $1
       WHERE ctid = $2 AND substring(${column} FOR 32) = $3 RETURNING 1`,
      [keyring.seal(tenant, row.place, plain), address, row.bytes.subarray(0, 32)],
    );
    return updated.length > 0 ? 'resealed' : 'missed';
  };

  await sql.query(`DECLARE stale CURSOR WITH HOLD FOR SELECT ctid FROM ${table} WHERE ${isStale}`, [
    tenant,
    header,
  ]);
  for (let more = true; more;) {
    const rows = await sql.query<{ ctid: string }>(`FETCH ${BATCH_ROWS} FROM stale`);
    for (const { ctid } of rows) counts[await resealRow(ctid)]++;
    more = rows.length === BATCH_ROWS;
  }
  await sql.query('CLOSE stale');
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
