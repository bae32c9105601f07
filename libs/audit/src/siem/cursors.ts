import type { Sql } from '@bx/runtime';

export interface Lease {
  sink: string;
  leaseId: string;
}

/** Nothing before 2 s, then twice as long each time, up to about a minute. */
const BACKOFF = `2 ^ least(failures + 1, 6) * interval '1 second'`;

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
  { sink, leaseId }: Lease,
  leaseMs: number,
): Promise<number | undefined> {
  const [row] = await sql.query<{ seq: number }>(
    `INSERT INTO siem_cursors AS c (tenant, sink, lease_id, lease_until)
     VALUES ($1, $2, $3, now() + $4 * interval '1 millisecond')
     ON CONFLICT (tenant, sink) DO UPDATE SET lease_id = $3, lease_until = excluded.lease_until
     WHERE c.lease_until <= now() RETURNING seq`,
    [sql.tenant, sink, leaseId, leaseMs],
  );
  return row?.seq;
}

export async function advance(sql: Sql, { sink, leaseId }: Lease, seq: number): Promise<void> {
  await sql.query(
    `UPDATE siem_cursors SET seq = $4, failures = 0, lease_until = now()
     WHERE tenant = $1 AND sink = $2 AND lease_id = $3`,
    [sql.tenant, sink, leaseId, seq],
  );
}

export async function postpone(sql: Sql, { sink, leaseId }: Lease): Promise<void> {
  await sql.query(
    `UPDATE siem_cursors SET failures = failures + 1, lease_until = now() + ${BACKOFF}
     WHERE tenant = $1 AND sink = $2 AND lease_id = $3`,
    [sql.tenant, sink, leaseId],
  );
}
