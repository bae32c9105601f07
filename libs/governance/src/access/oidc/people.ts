import { isDeepStrictEqual } from 'node:util';
import type { AuditLog } from '@bx/audit';
import type { OidcConfig } from '@bx/config';
import type { Database, LiveConfig, Sql } from '@bx/runtime';
import * as keys from '../../tables/keys.js';
import * as entries from '../../tables/person-entries.js';
import { addAlias, mergePeople } from '../../tables/statements/merge-people.js';
import { type Identity, identityOf, LapsedAccess, noRoles, refusal } from '../identity.js';
import { accountIn } from './accounts.js';
import { decidingClaims, type Rights, rightsOf, type Statement, subjectIn } from './claims.js';

type Person = entries.Person;

/** Keeps a row of `api_keys` for each person, with the rights of the provider's newest statement. */
export class People {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  async admit(tenant: string, config: OidcConfig, statement: Statement): Promise<Identity> {
    const person = await this.follow(tenant, config, statement);
    if (!person) throw noRoles();
    await keys.noteUse(this.db.tenant(tenant), person);
    return identityOf(this.config.current, tenant, person);
  }

  /** For a statement whose groups cannot be found out. The roles of earlier groups must not stay. */
  async forgetGroups(tenant: string, config: OidcConfig, statement: Statement): Promise<void> {
    await this.follow(tenant, config, { ...statement, [config.groupsClaim]: [] });
    await this.refuseIfRevoked(tenant, config, statement);
  }

  /** Goes before any other refusal of a statement, since only this one is recorded. */
  async refuseIfRevoked(tenant: string, config: OidcConfig, statement: Statement): Promise<void> {
    const found = await entries.find(this.db.tenant(tenant), config, statement);
    const revoked = found.find(({ revokedAt }) => revokedAt);
    if (revoked) throw new LapsedAccess(tenant, revoked);
  }

  /** Applies a changed mapping to everyone. */
  remap(tenant: string, config: OidcConfig | undefined): Promise<void> {
    return this.db.transaction(tenant, async (sql) => {
      await entries.lock(sql);
      await entries.keepOnlyOf(sql, config);
      if (!config) return;
      for (const person of await entries.lockAll(sql)) {
        await this.grant(sql, person, rightsOf(person.claims, config));
      }
    });
  }

  /** Brings the person's entry up to date. Someone with no role gets none in the first place. */
  private async follow(
    tenant: string,
    config: OidcConfig,
    statement: Statement,
  ): Promise<Person | undefined> {
    const issuedAt = new Date(statement.iat * 1000);
    const claims = decidingClaims(statement, config);
    const rights = rightsOf(claims, config);
    const isStale = (person: Person): boolean =>
      person.claimsIssuedAt < issuedAt ||
      (+person.claimsIssuedAt === +issuedAt && !hasRights(person, rights));

    const [known, another] = await entries.find(this.db.tenant(tenant), config, statement);
    if (!known && rights.roles.length === 0) return undefined;
    if (known && !another && isLinked(known, config, statement) && !isStale(known)) return known;

    return this.db.transaction(tenant, async (sql) => {
      await entries.lock(sql);
      const person = await this.unite(sql, config, statement);
      if (!isStale(person)) return person;
      await entries.update(sql, person.id, { claims, claimsIssuedAt: issuedAt });
      await this.grant(sql, person, rights);
      return { ...person, ...rights };
    });
  }

  /** Leaves the person with exactly one entry, which has their account and all their names. */
  private async unite(sql: Sql, config: OidcConfig, statement: Statement): Promise<Person> {
    const find = (): Promise<Person[]> => entries.find(sql, config, statement);
    if ((await find()).length === 0) await entries.insert(sql, config, statement);
    const found = await find();
    const kept = await oneToKeep(sql, found);
    if (!kept) throw refusal('sign_in_refused', 'This name belongs to another account.');

    const absorbed = found.filter((person) => person !== kept);
    for (const person of absorbed) await mergePeople(sql, kept, person);
    const account = accountIn(statement, config) ?? absorbed.find((one) => one.account)?.account;
    if (account) await entries.update(sql, kept.id, { account });
    if (config.subjectClaim === 'sub') await addAlias(sql, kept, subjectIn(statement, config));
    for (const { id, subject } of absorbed) {
      await this.audit.appendWithin(
        sql,
        { tenant: sql.tenant, subject: kept.subject },
        { kind: 'sign_in.merged', detail: { keyId: kept.id, absorbed: { keyId: id, subject } } },
      );
    }
    return (await find())[0] ?? kept;
  }

  private async grant(sql: Sql, person: Person, rights: Rights): Promise<void> {
    if (hasRights(person, rights)) return;
    const { id: keyId, subject } = person;
    await entries.update(sql, keyId, rights);
    await this.audit.appendWithin(
      sql,
      { tenant: sql.tenant, subject },
      { kind: 'sign_in.rights_changed', detail: { keyId, roles: rights.roles }, payload: rights },
    );
  }
}

/** The oldest, unless a key has the subject of another and would lose the sessions that they share. */
async function oneToKeep(sql: Sql, found: Person[]): Promise<Person | undefined> {
  if (found.length < 2) return found[0];
  const all = await keys.listOf(
    sql,
    found.map(({ subject }) => subject),
  );
  const ofKeys = all.filter(({ source, revokedAt }) => source !== 'oidc' && !revokedAt);
  return (
    found.find((person) => ofKeys.some(({ subject }) => subject === person.subject)) ?? found[0]
  );
}

/** True if the statement has no id or name for the person that their entry lacks. */
function isLinked(person: Person, config: OidcConfig, statement: Statement): boolean {
  const hasName =
    config.subjectClaim !== 'sub' || [person.subject, ...person.aliases].includes(statement.sub);
  return hasName && person.account === (accountIn(statement, config) ?? person.account);
}

function hasRights({ roles, attributes }: Rights, rights: Rights): boolean {
  return isDeepStrictEqual({ roles, attributes }, rights);
}
