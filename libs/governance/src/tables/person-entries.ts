import type { OidcConfig } from '@bx/config';
import { lockUntilCommit, SEALED, type Sql } from '@bx/runtime';
import { accountIn } from '../access/oidc/accounts.js';
import { claimAt, type Claims, type Statement, subjectIn } from '../access/oidc/claims.js';
import { sha256 } from '../access/secrets.js';
import { ApiKeyEntity } from './api-key.entity.js';
import * as keys from './keys.js';

export type Person = keys.KeyRow & { account: string | null; claims: Claims; claimsIssuedAt: Date };

type Updated = 'roles' | 'attributes' | 'claims' | 'claimsIssuedAt' | 'account';

const SELECT = `SELECT ${keys.COLUMNS}, account, ${SEALED.claims.of()}, claims_issued_at
  FROM api_keys WHERE tenant = $1 AND source = 'oidc'`;

/** Until the transaction ends. There is no row to lock when a person's first two tokens race. */
export async function lock(sql: Sql): Promise<void> {
  await lockUntilCommit(sql, `bx people ${sql.tenant}`);
}

/**
 * The entries of the person that a statement is about, oldest first. There are two if each kind of
 * token once made its own. A `sub` never leads to another account, since a login can be given away.
 */
export function find(sql: Sql, config: OidcConfig, statement: Statement): Promise<Person[]> {
  const { issuer, subjectClaim, accountClaim } = config;
  const account = accountIn(statement, config);
  // Okta's account is the `sub` of its ID tokens.
  const subs = account && !accountClaim ? [statement.sub, account] : [statement.sub];
  const isNamedByAccount = account && subjectClaim === (accountClaim ?? 'oid');
  return sql.query(
    `${SELECT} AND issuer = $2 AND (account = coalesce($3, $4)
       OR secret_sha256 = ANY ($5) AND (account IS NULL OR $3 IS NULL)
       OR subject = $6 AND account IS NULL)
     ORDER BY seq`,
    [
      ...[sql.tenant, issuer, account, statement.sub],
      subs.map((sub) => handleOf(issuer, sub)),
      isNamedByAccount ? claimAt(statement, subjectClaim) : null,
    ],
  );
}

/** A person keeps the subject that they first came with, and nobody else can take it. */
export async function insert(sql: Sql, config: OidcConfig, statement: Statement): Promise<void> {
  const { issuer, accountClaim } = config;
  await sql.query(
    `INSERT INTO api_keys (tenant, secret_sha256, issuer, subject, account_claim, roles, source,
       sealed_attributes, sealed_claims, claims_issued_at)
     VALUES ($1, $2, $3, $4, $5, '{}', 'oidc', $6, $7, 'epoch') ON CONFLICT DO NOTHING`,
    [
      sql.tenant,
      handleOf(issuer, statement.sub),
      issuer,
      subjectIn(statement, config),
      accountClaim,
      keys.sealAttributes(sql),
      SEALED.claims.seal(sql, sql.tenant, {}),
    ],
  );
}

export async function update(
  sql: Sql,
  id: string,
  { attributes, claims, ...plain }: Partial<Pick<Person, Updated>>,
): Promise<void> {
  const changes = {
    ...plain,
    ...(attributes && { sealedAttributes: keys.sealAttributes(sql, attributes) }),
    ...(claims && { sealedClaims: SEALED.claims.seal(sql, sql.tenant, claims) }),
  };
  await sql.repository(ApiKeyEntity).update({ tenant: sql.tenant, id }, changes);
}

/** Drops what the config no longer stands behind. A revoked person is kept, and so stays revoked. */
export async function keepOnlyOf(sql: Sql, config: OidcConfig | undefined): Promise<void> {
  await sql.query(
    `DELETE FROM api_keys WHERE tenant = $1 AND source = 'oidc' AND revoked_at IS NULL
       AND issuer IS DISTINCT FROM $2`,
    [sql.tenant, config?.issuer],
  );
  await sql.query(
    `UPDATE api_keys SET account = NULL, account_claim = $3
     WHERE tenant = $1 AND issuer = $2 AND account_claim IS DISTINCT FROM $3`,
    [sql.tenant, config?.issuer, config?.accountClaim],
  );
}

export function lockAll(sql: Sql): Promise<Person[]> {
  return sql.query(`${SELECT} ORDER BY seq FOR NO KEY UPDATE`, [sql.tenant]);
}

/** One byte longer than any secret's hash, so that no secret can ever stand for a person. */
function handleOf(issuer: string, sub: string): Buffer {
  return Buffer.concat([Buffer.of(1), sha256(`${issuer}\n${sub}`)]);
}
