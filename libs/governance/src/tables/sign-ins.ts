import type { Sql } from '@bx/runtime';
import { sha256 } from '../access/secrets.js';
import { SignInEntity } from './sign-in.entity.js';

export interface NewSignIn {
  kind: SignInEntity['kind'];
  secret: string;
  keyId: string;
  lifetimeMs: number;
}

const MS = `interval '1 millisecond'`;

/** Resolves to when it expires. */
export async function insert(sql: Sql, signIn: NewSignIn): Promise<Date> {
  const [row] = await sql.query<{ expiresAt: Date }>(
    `WITH expired AS (DELETE FROM sign_ins WHERE tenant = $1 AND expires_at < now())
     INSERT INTO sign_ins (tenant, kind, secret_sha256, key_id, expires_at)
     VALUES ($1, $2, $3, $4, now() + $5 * ${MS}) RETURNING expires_at`,
    [sql.tenant, signIn.kind, sha256(signIn.secret), signIn.keyId, signIn.lifetimeMs],
  );
  if (!row) throw new Error('The sign-in was not stored');
  return row.expiresAt;
}

/** Finds a live cookie and notes its use, though not so often that every request is a write. */
export async function useCookie(
  sql: Sql,
  secret: string,
  idleMs: number,
): Promise<{ keyId: string; expiresAt: Date } | undefined> {
  const [row] = await sql.query<{ keyId: string; expiresAt: Date }>(
    `WITH live AS (
       SELECT key_id, expires_at, used_at FROM sign_ins
       WHERE tenant = $1 AND secret_sha256 = $2 AND kind = 'cookie'
         AND expires_at > now() AND used_at > now() - $3 * ${MS}
     ), noted AS (
       UPDATE sign_ins SET used_at = now() WHERE tenant = $1 AND secret_sha256 = $2
         AND EXISTS (SELECT FROM live WHERE used_at < now() - $3 * ${MS} / 20)
     )
     SELECT key_id, expires_at FROM live`,
    [sql.tenant, sha256(secret), idleMs],
  );
  return row;
}

/** Resolves to its key's id, if it was still good. */
export async function remove(sql: Sql, secret: string): Promise<string | undefined> {
  const [row] = await sql.query<{ keyId: string }>(
    `DELETE FROM sign_ins WHERE tenant = $1 AND secret_sha256 = $2 AND expires_at > now()
     RETURNING key_id`,
    [sql.tenant, sha256(secret)],
  );
  return row?.keyId;
}

export async function removeAllOf(sql: Sql, keyId: string): Promise<void> {
  await sql.repository(SignInEntity).delete({ tenant: sql.tenant, keyId });
}
