import { Lease, type Sql } from '@bx/runtime';

export interface WorkerRow {
  id: string;
  driver: string;
  limits: string;
}

/** A worker that has not renewed its lease for this long has lost its sessions. */
const LEASE_MS = 10_000;
export const lease = new Lease('workers', 'lease_until');

export async function renewLease(
  sql: Sql,
  { id, driver, limits, libraries = [] }: WorkerRow & { libraries?: string[] },
): Promise<void> {
  await sql.query(
    `WITH forgotten AS (DELETE FROM workers WHERE id <> $1 AND lease_until < now() - interval '1 hour')
     INSERT INTO workers VALUES ($1, $2, $3, ${lease.endAfter(LEASE_MS)}, $4)
     ON CONFLICT (id) DO UPDATE SET ${lease.holdFor(LEASE_MS)}`,
    [id, driver, limits, libraries],
  );
}

export function listLive(sql: Sql): Promise<WorkerRow[]> {
  return sql.query(`SELECT id, driver, limits FROM workers WHERE ${lease.isHeld}`, []);
}

/** The added Python modules that every live worker has, since a cell may land on any of them. */
export async function commonLibraries(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ name: string }>(
    `WITH live AS (SELECT libraries FROM workers WHERE ${lease.isHeld})
     SELECT name FROM live, unnest(libraries) name
     GROUP BY name HAVING count(*) = (SELECT count(*) FROM live) ORDER BY name`,
    [],
  );
  return rows.map(({ name }) => name);
}

export async function remove(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM workers WHERE id = $1', [id]);
}

/** SQL for the live worker that owns the session aliased `s`, or null. */
export const LIVE_OWNER = `(SELECT id FROM workers WHERE id = s.worker_id AND ${lease.isHeld})`;
