import { Lease, type Sql } from '@bx/runtime';

export interface Holder {
  sink: string;
  leaseId: string;
}

interface Cursor {
  seq: number;
  /** How often in a row the batch after it has failed. */
  failures: number;
}

const lease = new Lease('siem_cursors', 'lease_until');

/** How many records the sink has yet to take. The chain's numbers have no gaps. */
export async function lag(sql: Sql, sink: string): Promise<number> {
  const [row] = await sql.query<{ lag: number }>(
    `SELECT coalesce((SELECT max(seq) FROM audit_records WHERE tenant = $1), 0)
       - coalesce((SELECT seq FROM siem_cursors WHERE tenant = $1 AND sink = $2), 0) AS lag`,
    [sql.tenant, sink],
  );
  return row?.lag ?? 0;
}

/** Resolves to the cursor, or to nothing if another process holds it or a retry is not yet due. */
export async function take(
  sql: Sql,
  { sink, leaseId }: Holder,
  leaseMs: number,
): Promise<Cursor | undefined> {
  const [cursor] = await sql.query<Cursor>(
    `INSERT INTO siem_cursors (tenant, sink, lease_id, lease_until)
     VALUES ($1, $2, $3, ${lease.endAfter('$4')})
     ON CONFLICT (tenant, sink) DO UPDATE SET lease_id = $3, ${lease.holdFor('$4')}
     WHERE ${lease.isFree} RETURNING seq, failures`,
    [sql.tenant, sink, leaseId, leaseMs],
  );
  return cursor;
}

export async function advance(sql: Sql, { sink, leaseId }: Holder, seq: number): Promise<void> {
  await sql.query(
    `UPDATE siem_cursors SET seq = $4, failures = 0, ${lease.release}
     WHERE tenant = $1 AND sink = $2 AND lease_id = $3`,
    [sql.tenant, sink, leaseId, seq],
  );
}

export async function postpone(sql: Sql, { sink, leaseId }: Holder, ms: number): Promise<void> {
  await sql.query(
    `UPDATE siem_cursors SET failures = failures + 1, ${lease.holdFor('$4')}
     WHERE tenant = $1 AND sink = $2 AND lease_id = $3`,
    [sql.tenant, sink, leaseId, ms],
  );
}
