import { randomUUID } from 'node:crypto';
import type { ListQuery } from '@bx/contract';
import { ofPerson } from '@bx/journal';
import { Lease, SEALED, type Sql } from '@bx/runtime';
import type { UserGrantEntity } from './user-grant.entity.js';

/** The part of an authorisation request that is the same for every try. It holds no secret. */
export interface Offer {
  authorizeUrl: string;
  parameters: Record<string, string | undefined> & { redirect_uri: string };
}

export interface Consent {
  code: string;
  verifier: string;
}

type Holder = Pick<UserGrantEntity, 'connector' | 'subject' | 'client'>;

export interface GrantRow
  extends
    Holder,
    Pick<UserGrantEntity, 'id' | 'seq' | 'status' | 'problem' | 'grantedAt' | 'endedAt'> {
  offer: Offer;
  consent: Consent | null;
}

const COLUMNS = `id, seq, connector, subject, client, status, problem, granted_at, ended_at,
  ${SEALED.grantOffer.of()}, ${SEALED.grantConsent.of()}`;
const CHAIN_PREFIX = 'grant ';
const lease = new Lease('user_grants', 'held_until');

export function chainOf({ id }: Pick<GrantRow, 'id'>): string {
  return CHAIN_PREFIX + id;
}

export async function find(sql: Sql, id: string): Promise<GrantRow | undefined> {
  const query = `SELECT ${COLUMNS} FROM user_grants WHERE tenant = $1 AND id = $2`;
  return (await sql.query<GrantRow>(query, [sql.tenant, id]))[0];
}

/** The person's grant to a connector, or the request for it. */
export async function findOf(
  sql: Sql,
  { connector, subject }: Holder,
): Promise<GrantRow | undefined> {
  const [row] = await sql.query<GrantRow>(
    `SELECT ${COLUMNS} FROM user_grants
     WHERE tenant = $1 AND subject = $2 AND connector = $3 AND status <> 'ended'`,
    [sql.tenant, subject, connector],
  );
  return row;
}

export function listActive(sql: Sql, subject: string, page: ListQuery): Promise<GrantRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM user_grants
     WHERE tenant = $1 AND subject = $2 AND status = 'active' AND seq > $3 ORDER BY seq LIMIT $4`,
    [sql.tenant, subject, page.cursor ?? 0, page.limit + 1],
  );
}

/** A person has one request for a connector, however many calls wait. It always has the latest offer. */
export async function ask(sql: Sql, holder: Holder, offer: Offer): Promise<void> {
  const id = (await findOf(sql, holder))?.id ?? randomUUID();
  const sealed = SEALED.grantOffer.seal(sql, id, offer);
  await sql.query(
    `WITH renewed AS (
       UPDATE user_grants SET sealed_offer = $6 WHERE tenant = $1 AND id = $2 AND client = $5
     )
     INSERT INTO user_grants (tenant, id, connector, subject, client, sealed_offer, status)
     VALUES ($1, $2, $3, $4, $5, $6, 'asked') ON CONFLICT DO NOTHING`,
    [sql.tenant, id, holder.connector, holder.subject, holder.client, sealed],
  );
}

/** False if it was not waiting for one. */
export async function consent(sql: Sql, id: string, given: Consent): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE user_grants SET status = 'consented', sealed_consent = $3, problem = NULL, ${lease.release}
     WHERE tenant = $1 AND id = $2 AND status = 'asked' RETURNING id`,
    [sql.tenant, id, SEALED.grantConsent.seal(sql, id, given)],
  );
  return rows.length > 0;
}

/** With a problem, the person may try again. False if it has ended meanwhile. */
export async function settleConsent(sql: Sql, id: string, problem?: string): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE user_grants SET status = $3, problem = $4, sealed_consent = NULL, ${lease.release},
       granted_at = CASE WHEN $3 = 'active' THEN now() END
     WHERE tenant = $1 AND id = $2 AND status = 'consented' RETURNING id`,
    [sql.tenant, id, problem ? 'asked' : 'active', problem],
  );
  return rows.length > 0;
}

type Ending = 'revoked' | 'refused_by_provider' | 'config_changed' | 'access_ended';
const END = `status = 'ended', ended_at = now(), sealed_consent = NULL, problem = $2`;

/** False if it had ended already. */
export async function end(sql: Sql, id: string, why: Ending): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE user_grants SET ${END} WHERE tenant = $1 AND id = $3 AND status <> 'ended' RETURNING id`,
    [sql.tenant, why, id],
  );
  return rows.length > 0;
}

/** Whoever is later given the same subject must not inherit these. */
export async function endOfLapsed(sql: Sql): Promise<void> {
  await sql.query(
    `UPDATE user_grants SET ${END} WHERE tenant = $1 AND status <> 'ended'
       AND NOT EXISTS (${ofPerson('', '$1', 'user_grants.subject')})`,
    [sql.tenant, 'access_ended' satisfies Ending],
  );
}

/** Those that wait for a proxy. One that is not seen through is tried again when the lease ends. */
export function claimDue(sql: Sql, leaseMs: number): Promise<GrantRow[]> {
  return sql.query(
    `UPDATE user_grants SET ${lease.holdFor('$2')} WHERE id IN (
       SELECT id FROM user_grants
       WHERE tenant = $1 AND status IN ('consented', 'ended') AND ${lease.isFree}
       ORDER BY status LIMIT 20 FOR UPDATE SKIP LOCKED)
     RETURNING ${COLUMNS}`,
    [sql.tenant, leaseMs],
  );
}

/** With its tokens, and any that a late refresh has stored for an earlier grant. */
export async function remove(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM user_grants WHERE tenant = $1 AND id = $2', [sql.tenant, id]);
  await sql.query(
    `DELETE FROM connector_tokens t WHERE tenant = $1 AND starts_with(id, $2)
       AND NOT EXISTS (SELECT FROM user_grants g WHERE g.tenant = $1 AND $2 || g.id = t.id)`,
    [sql.tenant, CHAIN_PREFIX],
  );
}

/** The grants that have been given, and for which cells still wait. */
export function listAwaited(sql: Sql): Promise<{ subject: string; connector: string }[]> {
  return sql.query(
    `SELECT DISTINCT g.subject, g.connector
     FROM input_requests q JOIN cells c ON c.id = q.cell_id JOIN sessions s ON s.id = c.session_id
       JOIN user_grants g ON g.tenant = $1 AND g.connector = q.name AND g.status = 'active'
         AND g.subject = coalesce(s.on_behalf_of, s.subject)
     WHERE q.tenant = $1 AND q.status = 'pending' AND q.kind = 'grant'`,
    [sql.tenant],
  );
}
