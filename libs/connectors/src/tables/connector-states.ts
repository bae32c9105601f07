import { IsNull, Lease, SEALED, type Sql } from '@bx/runtime';
import { ConnectorStateEntity, type Listing } from './connector-state.entity.js';

export type { Listing };

export interface StateRow {
  listing: Listing;
  disabledAt: Date | null;
  disabledBy: string | null;
  disabledReason: string | null;
  pausedUntil: Date | null;
}

export interface Turn {
  verdict: 'go' | 'off' | 'paused' | 'rate' | 'full';
  /** Zero where nobody can tell. */
  waitMs: number;
  number: number;
}

interface Limits {
  rateLimit: { requests: number; per: number }[];
  maxConcurrent?: number;
}

export async function publish(sql: Sql, listings: Listing[]): Promise<void> {
  await sql.query(
    `WITH published AS (
       INSERT INTO connector_states (tenant, name, listing)
       SELECT $1, listing ->> 'name', listing FROM json_array_elements($2) AS listing ORDER BY 2
       ON CONFLICT (tenant, name) DO UPDATE SET listing = excluded.listing
       RETURNING name
     )
     UPDATE connector_states SET listing = NULL
     WHERE tenant = $1 AND name NOT IN (SELECT name FROM published)`,
    [sql.tenant, JSON.stringify(listings)],
  );
}

export function list(sql: Sql): Promise<StateRow[]> {
  return sql.query(
    `SELECT listing, disabled_at, disabled_by, ${SEALED.disabledReason.of()},
            CASE WHEN paused_until > now() THEN paused_until END AS paused_until
     FROM connector_states WHERE tenant = $1 AND listing IS NOT NULL ORDER BY name`,
    [sql.tenant],
  );
}

/** False if it was already off. */
export async function disable(
  sql: Sql,
  name: string,
  subject: string,
  reason?: string,
): Promise<boolean> {
  const { affected } = await sql.repository(ConnectorStateEntity).update(
    { tenant: sql.tenant, name, disabledAt: IsNull() },
    {
      disabledAt: () => 'now()',
      disabledBy: subject,
      sealedDisabledReason: SEALED.disabledReason.seal(sql, name, reason),
    },
  );
  return affected === 1;
}

/** Also ends a pause. False if there was nothing to undo. */
export async function enable(sql: Sql, name: string): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE connector_states
     SET disabled_at = NULL, disabled_by = NULL, sealed_disabled_reason = NULL, paused_until = NULL
     WHERE tenant = $1 AND name = $2 AND (disabled_at IS NOT NULL OR paused_until > now())
     RETURNING name`,
    [sql.tenant, name],
  );
  return rows.length > 0;
}

export async function isOff(sql: Sql, name: string): Promise<boolean> {
  const rows = await sql.query(
    `SELECT 1 FROM connector_states AS state WHERE tenant = $1 AND name = $2 AND is_off(state)`,
    [sql.tenant, name],
  );
  return rows.length > 0;
}

export async function pause(sql: Sql, name: string, ms: number): Promise<void> {
  await sql.query(
    `INSERT INTO connector_states AS state (tenant, name, paused_until)
     VALUES ($1, $2, now() + $3 * interval '1 ms')
     ON CONFLICT (tenant, name)
     DO UPDATE SET paused_until = greatest(state.paused_until, excluded.paused_until)`,
    [sql.tenant, name, ms],
  );
}

/** A request's place among `maxConcurrent`. The function `take_turn` takes it. */
const place = new Lease('connector_requests', 'held_until', { isNullable: true });

/** Counts a request against the limits, or says why it must wait. */
export async function takeTurn(
  sql: Sql,
  name: string,
  { rateLimit, maxConcurrent }: Limits,
  leaseMs: number,
): Promise<Turn> {
  const counts = rateLimit.map(({ requests }) => requests);
  const windows = rateLimit.map(({ per }) => per);
  const [turn] = await sql.query<Turn>(
    `SELECT verdict, wait_ms, turn AS number FROM take_turn($1, $2, $3, $4, $5, $6)`,
    [sql.tenant, name, counts, windows, maxConcurrent, leaseMs],
  );
  return turn as Turn;
}

export async function renew(
  sql: Sql,
  name: string,
  number: number,
  leaseMs: number,
): Promise<void> {
  await sql.query(
    `UPDATE connector_requests SET ${place.holdFor('$4')}
     WHERE tenant = $1 AND connector = $2 AND number = $3`,
    [sql.tenant, name, number, leaseMs],
  );
}

export async function release(sql: Sql, name: string, number: number): Promise<void> {
  await sql.query(
    `UPDATE connector_requests SET ${place.release}
     WHERE tenant = $1 AND connector = $2 AND number = $3`,
    [sql.tenant, name, number],
  );
}
