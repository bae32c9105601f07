import type { AuditLog } from '@bx/audit';
import { BUILT_IN_ROLES, type Config } from '@bx/config';
import {
  BxError,
  didYouMean,
  invalidField,
  type Key,
  type List,
  type ListQuery,
  type NewKey,
  toList,
} from '@bx/contract';
import type { Caller } from '@bx/policy';
import { attemptEach, Batches, type Database, type LiveConfig, type Logger } from '@bx/runtime';
import * as keys from '../tables/keys.js';
import * as signIns from '../tables/sign-ins.js';
import { notFound, requireAdmin } from './access-checks.js';
import { createOnce, type IdempotentRequest } from './create-once.js';
import { type Identity, identityOf } from './identity.js';
import { assertAnotherAdminOutlasts } from './last-admin.js';
import { newSecret, prefixOf, sha256, tenantNamedIn } from './secrets.js';

interface KeyLookup {
  tenant: string;
  hash: Buffer;
}

/** API keys. Only the SHA-256 of a secret is stored. */
export class KeyService {
  private configuredTenants = new Map<string, string>();

  /** A flood of requests with one key takes one connection, and so delays nobody else. */
  private readonly lookups = new Batches<KeyLookup, keys.KeyRow | undefined>(
    async (_line, asked) => {
      const [{ tenant, hash }] = asked as [KeyLookup];
      const sql = this.db.tenant(tenant);
      const key = await keys.findBySecret(sql, hash);
      if (key) await keys.noteUse(sql, key);
      return asked.map(() => key);
    },
  );

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly log: Logger,
  ) {}

  /** Stores the config file's keys, now and whenever the file changes. */
  async followConfig(): Promise<void> {
    await this.sync(this.config.current);
    this.config.follow((next) => ({ commit: () => this.sync(next) }));
  }

  isConfigured(secret: string): boolean {
    return this.configuredTenants.has(sha256(secret).toString('hex'));
  }

  async authenticate(secret: string): Promise<Identity> {
    const hash = sha256(secret);
    const name = hash.toString('hex');
    const tenant = this.configuredTenants.get(name) ?? tenantNamedIn('key', secret);
    const isKnown = this.config.current.tenants.has(tenant);
    const key = isKnown && (await this.lookups.add(`${tenant} ${name}`, { tenant, hash }));
    if (!key) throw new BxError('unauthorized', 'This API key is not known.');
    return identityOf(this.config.current, tenant, key);
  }

  async create(caller: Caller, wanted: NewKey, request?: IdempotentRequest): Promise<Key> {
    requireAdmin(caller);
    this.checkRoles(caller, wanted.roles);
    const secret = newSecret('key', caller.tenant);
    const madeBy = [...new Set([caller.subject, ...(caller.lineage?.madeBy ?? [])])];

    const { id, created } = await createOnce(this.db, caller, request, async (sql, id) => {
      if (wanted.expiresAt && new Date(wanted.expiresAt) <= new Date()) {
        const message = 'expiresAt has passed. Give a time in the future.';
        throw invalidField({ field: 'expiresAt', code: 'in_the_past' }, message);
      }
      const known = { secretSha256: sha256(secret), prefix: prefixOf(secret) };
      await keys.insert(sql, id, { ...wanted, ...known, madeBy });
      await this.audit.appendWithin(sql, caller, {
        kind: 'key.created',
        detail: { id, ...wanted, attributes: undefined, madeBy },
        payload: { attributes: wanted.attributes },
      });
      return true;
    });
    if (!created) return this.get(caller, id);
    return { ...(await this.get(caller, id)), secret };
  }

  async list(caller: Caller, page: ListQuery): Promise<List<Key>> {
    requireAdmin(caller);
    return toList(await keys.list(this.db.tenant(caller.tenant), page), page.limit, present);
  }

  async revoke(caller: Caller, wanted: string): Promise<void> {
    requireAdmin(caller);
    const { id, subject } = await this.get(caller, wanted);
    await this.db.transaction(caller.tenant, async (sql) => {
      await assertAnotherAdminOutlasts(sql, id);
      if (!(await keys.revoke(sql, id))) return;
      await this.audit.appendWithin(sql, caller, {
        kind: 'key.revoked',
        detail: { id, subject },
      });
    });
  }

  /** Lets a person sign in again. A key's secret may have leaked, so a key stays revoked. */
  async reinstate(caller: Caller, id: string): Promise<Key> {
    requireAdmin(caller);
    const { subject, source, revokedAt } = await this.get(caller, id);
    if (source !== 'oidc') {
      throw new BxError('conflict', 'Only a person can be reinstated. Create a new key instead.');
    }
    if (revokedAt) {
      await this.db.transaction(caller.tenant, async (sql) => {
        await signIns.removeAllOf(sql, id);
        await keys.reinstate(sql, id);
        await this.audit.appendWithin(sql, caller, {
          kind: 'key.reinstated',
          detail: { id, subject },
        });
      });
    }
    return this.get(caller, id);
  }

  private async sync({ tenants }: Config): Promise<void> {
    const leaving = [...this.configuredTenants.values()];
    const wanted = [...tenants].flatMap(([tenant, settings]) =>
      settings.keys.map((key) => ({ ...key, tenant, secretSha256: sha256(key.secret) })),
    );
    // First, so that a removed key is refused here even if the database is out of reach.
    this.configuredTenants = new Map(
      wanted.map(({ secretSha256, tenant }) => [secretSha256.toString('hex'), tenant]),
    );
    await attemptEach(
      new Set([...leaving, ...tenants.keys()]),
      (tenant) => ({ tenant }),
      (tenant) =>
        this.store(
          tenant,
          wanted.filter((key) => key.tenant === tenant),
        ),
    );
  }

  private async store(
    tenant: string,
    own: Parameters<typeof keys.syncConfigured>[1],
  ): Promise<void> {
    const sql = this.db.tenant(tenant);
    const hadAdmin = (await keys.listLiveAdmins(sql)).length > 0;
    await keys.syncConfigured(sql, own);
    // Such a key names no tenant, and its uses must still be recorded once it has left the file.
    for (const { hash } of await keys.listRevokedConfigured(sql)) {
      if (!this.configuredTenants.has(hash)) this.configuredTenants.set(hash, tenant);
    }
    // Refusing the file would keep a leaked key alive, and whoever edits it can add another.
    if (
      hadAdmin &&
      this.config.current.tenants.has(tenant) &&
      (await keys.listLiveAdmins(sql)).length === 0
    ) {
      this.log.warn(
        { tenant },
        'No administrator is left. Add a key with the admin role to the config',
      );
    }
  }

  private async get({ tenant }: Caller, id: string): Promise<Key> {
    const row = await keys.find(this.db.tenant(tenant), id);
    if (!row) throw notFound('key');
    return present(row);
  }

  private checkRoles({ tenant }: Caller, roles: string[]): void {
    const defined = this.config.tenant(tenant)?.roles.keys() ?? [];
    const known = [...defined, ...BUILT_IN_ROLES];
    const unknown = roles.find((role) => !known.includes(role));
    if (unknown === undefined) return;
    const message = `There is no role "${unknown}".${didYouMean(unknown, known)}`;
    throw invalidField({ field: 'roles', code: 'unknown', value: unknown }, message);
  }
}

function present(row: keys.KeyRow): Key {
  const { id, subject, roles, attributes, source, madeBy, aliases } = row;
  const lapse = row.revokedAt ? 'revoked' : row.hasExpired && 'expired';
  return {
    ...{ id, subject, roles, attributes, source, madeBy, aliases },
    label: row.label ?? undefined,
    prefix: row.prefix ?? undefined,
    status: lapse || 'active',
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString(),
    lastUsedAt: row.lastUsedAt?.toISOString(),
    revokedAt: row.revokedAt?.toISOString(),
  };
}
