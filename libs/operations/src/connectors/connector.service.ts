import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditLog } from '@bx/audit';
import type { PublishedCatalogs } from '@bx/catalog';
import { connectorStates, identityKeyOf, SWITCH_DELAY_MS, wakeupIdOf } from '@bx/connectors';
import {
  BxError,
  type Connector,
  type ConnectorHealth,
  didYouMean,
  type Jwks,
  type List,
  type ListQuery,
  pageOf,
} from '@bx/contract';
import { notFound, requireAdmin, requireAuditor } from '@bx/governance';
import type { Caller } from '@bx/policy';
import type { Database, Keyring, LiveConfig, Sql, Wakeups } from '@bx/runtime';
import { healthOf } from './connector-health.js';

/** Connectors as the API sees them: what the proxies have published, and each one's switch. */
export class ConnectorService {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly audit: AuditLog,
    private readonly wakeups: Wakeups,
    private readonly catalogs: PublishedCatalogs,
  ) {}

  async list(caller: Caller, page: ListQuery): Promise<List<Connector>> {
    requireAuditor(caller);
    return pageOf(await this.all(caller), page);
  }

  async health(caller: Caller, name: string): Promise<ConnectorHealth> {
    requireAuditor(caller);
    await this.get(caller, name);
    const catalog = await this.catalogs.operationsOf(caller.tenant);
    const offered = catalog.filter((operation) => operation.name.startsWith(`${name}.`));
    return healthOf(this.db.tenant(caller.tenant), offered);
  }

  disable(caller: Caller, name: string, reason?: string): Promise<Connector> {
    return this.turn(caller, name, { kind: 'connector.disabled', reason }, (sql) =>
      connectorStates.disable(sql, name, caller.subject, reason),
    );
  }

  enable(caller: Caller, name: string, reason?: string): Promise<Connector> {
    return this.turn(caller, name, { kind: 'connector.enabled', reason }, async (sql) => {
      const [row] = (await connectorStates.list(sql)).filter((one) => one.listing.name === name);
      if (row?.listing.status !== 'disabled') return connectorStates.enable(sql, name);
      throw new BxError('conflict', `The config turns ${name} off. Remove its "enabled: false".`);
    });
  }

  /** The public keys with which systems check the tenant's JWTs. */
  jwks(tenant: string): Jwks {
    if (!this.config.current.tenants.has(tenant)) throw notFound('tenant');
    const { all } = this.keyring;
    return { keys: all.map((keyring) => identityKeyOf(keyring, tenant).publicJwk) };
  }

  private async turn(
    caller: Caller,
    name: string,
    { kind, reason }: { kind: `connector.${'disabled' | 'enabled'}`; reason?: string },
    change: (sql: Sql) => Promise<boolean>,
  ): Promise<Connector> {
    requireAdmin(caller);
    await this.get(caller, name);
    await this.db.transaction(caller.tenant, async (sql) => {
      const entry = { kind, detail: { connector: name }, payload: { reason } };
      if (await change(sql)) await this.audit.appendWithin(sql, caller, entry);
    });
    this.wakeups.wake(wakeupIdOf(caller.tenant, name));
    // By then no proxy goes by what it saw before. A timer may fire a little early.
    await sleep(2 * SWITCH_DELAY_MS);
    return this.get(caller, name);
  }

  private async get(caller: Caller, name: string): Promise<Connector> {
    const all = await this.all(caller);
    const found = all.find((connector) => connector.name === name);
    if (found) return found;
    const names = all.map((connector) => connector.name);
    throw new BxError('not_found', `There is no such connector.${didYouMean(name, names)}`);
  }

  private async all({ tenant }: Caller): Promise<Connector[]> {
    return (await connectorStates.list(this.db.tenant(tenant))).map(present);
  }
}

function present(row: connectorStates.StateRow): Connector {
  const { name, kind, status, operations, problem } = row.listing;
  return {
    name,
    kind,
    status: row.disabledAt ? 'disabled' : status,
    operations,
    disabledInConfig: status === 'disabled',
    disabledAt: row.disabledAt?.toISOString(),
    disabledBy: row.disabledBy ?? undefined,
    reason: row.disabledReason ?? problem,
    pausedUntil: row.pausedUntil?.toISOString(),
  };
}
