import {
  type Agent,
  type CatalogItem,
  type CatalogQuery,
  type List,
  type ListQuery,
  pageOf,
} from '@bx/api';
import { type Operation, PublishedCatalogs, searchOperations, toItem } from '@bx/catalog';
import type { AgentConfig, TenantConfig } from '@bx/config';
import { BxError, didYouMean } from '@bx/errors';
import type { Platform } from '@bx/platform';
import { type Caller, Rights } from '@bx/policy';

export const LANGUAGES = ['python'];

/** A tenant's agents, and what a caller may do through each. */
export class AgentDirectory {
  private readonly catalogs: PublishedCatalogs;

  constructor(private readonly platform: Platform) {
    this.catalogs = new PublishedCatalogs(platform.db);
  }

  list(caller: Caller, page: ListQuery): List<Agent> {
    const names = [...this.tenantOf(caller).agents.keys()];
    const agents = names.map((name) => ({ name, languages: LANGUAGES }));
    return pageOf(agents, page);
  }

  get(caller: Caller, name: string): AgentConfig {
    const { agents } = this.tenantOf(caller);
    const agent = agents.get(name);
    if (agent) return agent;
    const known = [...agents.keys()];
    const advice = didYouMean(name, known) || ` Agents: ${known.join(', ') || 'none'}.`;
    throw new BxError('unknown_agent', `There is no agent "${name}".${advice}`);
  }

  rightsOf(caller: Caller, agent?: string): Rights {
    const agents = agent === undefined ? [] : [this.get(caller, agent)];
    return new Rights(this.tenantOf(caller), caller, agents);
  }

  async usableOperations(caller: Caller, agent?: string): Promise<Operation[]> {
    const rights = this.rightsOf(caller, agent);
    const operations = await this.catalogs.operationsOf(caller.tenant);
    return operations.filter((operation) => rights.mayUse(operation));
  }

  async catalog(caller: Caller, query: CatalogQuery): Promise<List<CatalogItem>> {
    const usable = await this.usableOperations(caller, query.agent);
    const rights = this.rightsOf(caller, query.agent);
    const found = searchOperations(usable, query.q ?? '');
    return pageOf(
      found.map((operation) => toItem(operation, rights)),
      query,
    );
  }

  private tenantOf({ tenant }: Caller): TenantConfig {
    const config = this.platform.config.tenants.get(tenant);
    if (!config) throw new BxError('unauthorized', `The tenant "${tenant}" is not configured.`);
    return config;
  }
}
