import type { Operation } from '@bx/catalog';
import type { ApprovalsConfig, Config, Limits, TenantConfig } from '@bx/config';
import { type Connector, loadConnector } from '@bx/connectors';
import { BxError, didYouMean } from '@bx/errors';
import { CompiledRule, Rights } from '@bx/policy';
import type { CellIdentity } from './cell-scope.js';

interface Entry {
  operation: Operation;
  connector: Connector;
}

interface Tenant {
  config: TenantConfig;
  connectors: Connector[];
  entries: Map<string, Entry>;
  rules: CompiledRule[];
}

/** Every tenant's operations, and the rules that apply to a cell. */
export class Directory {
  private constructor(private readonly tenants: Map<string, Tenant>) {}

  static async load({ tenants }: Config): Promise<Directory> {
    const loaded = new Map<string, Tenant>();
    for (const [name, config] of tenants) {
      const rules = config.approvals.rules.map((rule) => new CompiledRule(rule));
      const connectors = await Promise.all(
        [...config.connectors].map((one) => loadConnector(...one)),
      );
      const entries = connectors.flatMap((connector) =>
        connector.operations.map(
          (operation) => [operation.name, { operation, connector }] as const,
        ),
      );
      loaded.set(name, { config, connectors, rules, entries: new Map(entries) });
    }
    return new Directory(loaded);
  }

  get skipped(): string[] {
    return [...new Set(this.connectors().flatMap((connector) => connector.skipped))];
  }

  operationsOf(tenant: string): Operation[] {
    return [...this.tenant(tenant).entries.values()].map(({ operation }) => operation);
  }

  rulesFor(identity: CellIdentity): { rights: Rights; limits: Limits } {
    const { tenant, agent, roles } = identity;
    const { config } = this.tenant(tenant);
    const agentConfig = config.agents.get(agent);
    if (!agentConfig) throw new BxError('denied', `The proxy's config has no agent "${agent}".`);
    const rights = new Rights(config, { ...identity, roles: roles ?? [] }, [agentConfig]);
    return { rights, limits: agentConfig.limits };
  }

  approvalsOf(tenant: string): Omit<ApprovalsConfig, 'rules'> & { rules: CompiledRule[] } {
    const { config, rules } = this.tenant(tenant);
    return { ...config.approvals, rules };
  }

  usable(tenant: string, rights: Rights): Operation[] {
    return this.operationsOf(tenant).filter((operation) => rights.mayUse(operation));
  }

  /** Suggests only operations that the caller may use. */
  find(tenant: string, name: string, rights: Rights): Entry {
    const entry = this.tenant(tenant).entries.get(name);
    if (entry) return entry;
    const names = this.usable(tenant, rights).map((operation) => operation.name);
    const advice = didYouMean(name, names) || ' Find one with bx.search("…").';
    throw new BxError('unknown_operation', `There is no operation "${name}".${advice}`);
  }

  async close(): Promise<void> {
    await Promise.all(this.connectors().map((connector) => connector.close()));
  }

  private connectors(): Connector[] {
    return [...this.tenants.values()].flatMap(({ connectors }) => connectors);
  }

  private tenant(name: string): Tenant {
    const tenant = this.tenants.get(name);
    if (!tenant) throw new BxError('denied', "The proxy's config does not have this tenant.");
    return tenant;
  }
}
