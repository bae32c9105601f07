import type { Operation } from '@bx/catalog';
import type { Config, Limits } from '@bx/config';
import { type Connector, loadConnector } from '@bx/connectors';
import { BxError, didYouMean } from '@bx/errors';
import { Rights } from '@bx/policy';
import type { CellIdentity } from './cell-scope.js';

interface Entry {
  operation: Operation;
  connector: Connector;
}

/** Every tenant's operations, and the rules that apply to a cell. */
export class Directory {
  private constructor(
    private readonly config: Config,
    private readonly tenants: Map<string, Map<string, Entry>>,
    private readonly connectors: Connector[],
  ) {}

  static async load(config: Config): Promise<Directory> {
    const tenants = new Map<string, Map<string, Entry>>();
    const connectors: Connector[] = [];
    for (const [tenant, settings] of config.tenants) {
      const own = await Promise.all([...settings.connectors].map((one) => loadConnector(...one)));
      const entries = own.flatMap((connector) =>
        connector.operations.map(
          (operation) => [operation.name, { operation, connector }] as const,
        ),
      );
      tenants.set(tenant, new Map(entries));
      connectors.push(...own);
    }
    return new Directory(config, tenants, connectors);
  }

  get skipped(): string[] {
    return [...new Set(this.connectors.flatMap((connector) => connector.skipped))];
  }

  operationsOf(tenant: string): Operation[] {
    return [...(this.tenants.get(tenant)?.values() ?? [])].map(({ operation }) => operation);
  }

  rulesFor({ tenant, agent, roles }: CellIdentity): { rights: Rights; limits: Limits } {
    const tenantConfig = this.config.tenants.get(tenant);
    const agentConfig = tenantConfig?.agents.get(agent);
    if (!tenantConfig || !agentConfig) {
      throw new BxError('denied', `The proxy's config has no agent "${agent}" in this tenant.`);
    }
    return { rights: new Rights(tenantConfig, roles, agentConfig), limits: agentConfig.limits };
  }

  usable(tenant: string, rights: Rights): Operation[] {
    return this.operationsOf(tenant).filter((operation) => rights.mayUse(operation));
  }

  /** Suggests only operations that the caller may use. */
  find(tenant: string, name: string, rights: Rights): Entry {
    const entry = this.tenants.get(tenant)?.get(name);
    if (entry) return entry;
    const names = this.usable(tenant, rights).map((operation) => operation.name);
    const advice = didYouMean(name, names) || ' Find one with bx.search("…").';
    throw new BxError('unknown_operation', `There is no operation "${name}".${advice}`);
  }

  async close(): Promise<void> {
    await Promise.all(this.connectors.map((connector) => connector.close()));
  }
}
