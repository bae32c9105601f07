import { isDeepStrictEqual } from 'node:util';
import type { OidcConfig } from '@bx/config';
import type { Platform } from '@bx/platform';
import { keys, type Sql } from '@bx/store';
import { type Identity, identityOf, noRoles, refusal } from '../identity.js';
import { sha256 } from '../secrets.js';
import { type Claims, decidingClaims, type Rights, rightsOf, subjectIn } from './claims.js';

/** Claims whose signature has been checked. */
export type Statement = Claims & { sub: string; iat: number };

type Person = keys.KeyRow & { claims: Claims; claimsIssuedAt: Date };

const SELECT = `SELECT ${keys.COLUMNS}, claims, claims_issued_at FROM api_keys
  WHERE tenant = $1 AND source = 'oidc'`;

/** Keeps a row of `api_keys` for each person, with the rights of the provider's newest statement. */
export class People {
  constructor(private readonly platform: Platform) {}

  async admit(tenant: string, config: OidcConfig, statement: Statement): Promise<Identity> {
    const { db } = this.platform;
    // One byte longer than any secret's hash, so that no secret can ever stand for a person.
    const handle = Buffer.concat([Buffer.of(1), sha256(`${config.issuer}\n${statement.sub}`)]);
    const issuedAt = new Date(statement.iat * 1000);
    const claims = decidingClaims(statement, config);
    const rights = rightsOf(claims, config);
    const isStale = (person: Person): boolean =>
      person.claimsIssuedAt < issuedAt ||
      (+person.claimsIssuedAt === +issuedAt && !hasRights(person, rights));

    const [known] = await db
      .tenant(tenant)
      .query<Person>(`${SELECT} AND secret_sha256 = $2`, [tenant, handle]);
    if (known && !isStale(known)) return identityOf(tenant, known);
    if (!known && rights.roles.length === 0) throw noRoles();

    const current = await db.transaction(tenant, async (sql) => {
      if (!known) await insert(sql, handle, config.issuer, subjectIn(statement, config));
      const [person] = await sql.query<Person>(
        `${SELECT} AND secret_sha256 = $2 FOR NO KEY UPDATE`,
        [tenant, handle],
      );
      if (!person) throw refusal('sign_in_refused', 'This name belongs to another account.');
      if (!isStale(person)) return person;
      await sql.query('UPDATE api_keys SET claims = $2, claims_issued_at = $3 WHERE id = $1', [
        person.id,
        JSON.stringify(claims),
        issuedAt,
      ]);
      await this.grant(sql, person, rights);
      return { ...person, ...rights };
    });
    return identityOf(tenant, current);
  }

  /** Applies a changed mapping to everyone. A revoked person is kept, and so stays revoked. */
  remap(tenant: string, config: OidcConfig | undefined): Promise<void> {
    return this.platform.db.transaction(tenant, async (sql) => {
      await sql.query(
        `DELETE FROM api_keys WHERE tenant = $1 AND source = 'oidc' AND revoked_at IS NULL
           AND issuer IS DISTINCT FROM $2`,
        [tenant, config?.issuer],
      );
      if (!config) return;
      const people = await sql.query<Person>(`${SELECT} ORDER BY seq FOR NO KEY UPDATE`, [tenant]);
      for (const person of people) await this.grant(sql, person, rightsOf(person.claims, config));
    });
  }

  private async grant(sql: Sql, person: Person, rights: Rights): Promise<void> {
    if (hasRights(person, rights)) return;
    const { id: keyId, subject } = person;
    await sql.query('UPDATE api_keys SET roles = $2, attributes = $3 WHERE id = $1', [
      keyId,
      rights.roles,
      rights.attributes,
    ]);
    await this.platform.audit.appendWithin(
      sql,
      { tenant: sql.tenant, subject },
      { kind: 'sign_in.rights_changed', detail: { keyId, roles: rights.roles }, payload: rights },
    );
  }
}

/** A person keeps the subject that they first came with, and nobody else can take it. */
async function insert(sql: Sql, handle: Buffer, issuer: string, subject: string): Promise<void> {
  await sql.query(
    `INSERT INTO api_keys (tenant, secret_sha256, issuer, subject, roles, source, claims, claims_issued_at)
     VALUES ($1, $2, $3, $4, '{}', 'oidc', '{}', 'epoch') ON CONFLICT DO NOTHING`,
    [sql.tenant, handle, issuer, subject],
  );
}

function hasRights({ roles, attributes }: Rights, rights: Rights): boolean {
  return isDeepStrictEqual({ roles, attributes }, rights);
}
