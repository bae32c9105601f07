import { type Json, scalarText } from '@bx/contract';
import { lockUntilCommit, SEALED, type Sql } from '@bx/runtime';

const DECIMALS = 30;
const MAX_OPENED = 50_000;

type Stage = 'sent' | 'waiting';

interface Reserved {
  id: string;
  /** The amount, as a whole number of its last decimal place. */
  units: bigint;
}

/** Postgres cannot add what is sealed, and a batch asks for its total again before each send. */
const openedBefore = new Map<string, Reserved>();

/** Until the transaction ends, nobody else adds to these totals. */
export async function lock(sql: Sql, totalKeys: string[]): Promise<void> {
  // One order for everyone, so that two transactions cannot wait for each other.
  for (const key of [...new Set(totalKeys)].sort()) {
    await lockUntilCommit(sql, `bx total ${sql.tenant}${key}`);
  }
}

/** Adds writes to a total, unless they are in it already. */
export async function add(sql: Sql, totalKey: string, amounts: Map<string, number>): Promise<void> {
  const ids = [...amounts.keys()];
  await sql.query(
    `INSERT INTO reservations (tenant, total_key, call_id, sealed_amount)
     SELECT $1, $2, * FROM unnest($3::uuid[], $4::bytea[])
     ON CONFLICT (tenant, total_key, call_id) DO UPDATE SET sealed_amount = excluded.sealed_amount`,
    [sql.tenant, totalKey, ids, ids.map((id) => SEALED.amount.seal(sql, id, amounts.get(id)))],
  );
}

/** The total that each of these writes makes: all that has been sent, and what still waits up to and including it. */
export async function totalsAt(
  sql: Sql,
  totalKey: string,
  ids: Set<string>,
): Promise<Map<string, number>> {
  const { sent, waiting } = await listLive(sql, totalKey);

  const totals = new Map<string, number>();
  let sum = sent.reduce((all, { units }) => all + units, 0n);
  const note = ({ id }: Reserved): void => {
    if (ids.has(id)) totals.set(id, Number(`${sum}e-${DECIMALS}`));
  };
  sent.forEach(note);
  for (const reserved of waiting) {
    sum += reserved.units;
    note(reserved);
  }
  return totals;
}

/** Each list comes as one text, since the driver is slow to read thousands of rows. */
async function listLive(sql: Sql, totalKey: string): Promise<Record<Stage, Reserved[]>> {
  const [lists] = await sql.query<Record<Stage, string | null>>(
    `SELECT string_agg(entry, ',') FILTER (WHERE state <> 'pending') AS sent,
       string_agg(entry, ',' ORDER BY seq) FILTER (WHERE state = 'pending') AS waiting
     FROM (
       SELECT k.state, k.seq, k.id || ' ' || encode(r.sealed_amount, 'base64') AS entry
       FROM reservations r JOIN calls k ON k.id = r.call_id
       WHERE r.tenant = $1 AND total_key = $2 AND k.state IN ('pending', 'sending', 'applied')
     ) live`,
    [sql.tenant, totalKey],
  );
  const read = (stage: Stage): Reserved[] =>
    lists?.[stage]?.split(',').map((entry) => openedBefore.get(entry) ?? open(sql, entry)) ?? [];
  return { sent: read('sent'), waiting: read('waiting') };
}

function open(sql: Sql, entry: string): Reserved {
  const [id = '', sealed = ''] = entry.split(' ');
  const amount = SEALED.amount.open<Json>(sql, id, Buffer.from(sealed, 'base64'));
  const reserved = { id, units: unitsOf(Number(scalarText(amount))) };
  if (openedBefore.size >= MAX_OPENED) openedBefore.clear();
  // Copied, since a part of a text keeps all of that text in memory.
  openedBefore.set(Buffer.from(entry).toString(), { ...reserved, id: Buffer.from(id).toString() });
  return reserved;
}

/** By its decimal digits, so that 0.1 and 0.2 make 0.3. */
function unitsOf(amount: number): bigint {
  const [mantissa = '', exponent] = amount.toExponential().split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const shift = BigInt(DECIMALS + Number(exponent) - fraction.length);
  const digits = BigInt(whole + fraction);
  return shift < 0 ? digits / 10n ** -shift : digits * 10n ** shift;
}
