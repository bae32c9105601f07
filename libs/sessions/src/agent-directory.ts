import type { LearnedFields, PublishedCatalogs } from '@bx/catalog';
import type { AgentConfig, TenantConfig } from '@bx/config';
import { type Agent, BxError, didYouMean, type List, type ListQuery, pageOf } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { type Caller, Rights } from '@bx/policy';
import type { LiveConfig } from '@bx/runtime';
import { CatalogViews } from './catalog-views.js';

/** A tenant's agents, and what a caller may do through each. */
export class AgentDirectory {
  readonly catalog = new CatalogViews(this);

  constructor(
    private readonly config: LiveConfig,
    private readonly catalogs: PublishedCatalogs,
    private readonly learned: LearnedFields,
  ) {}

  list(caller: Caller, page: ListQuery): List<Agent> {
    const agents = [...this.tenantOf(caller).agents].map(([name, { languages }]) => ({
      name,
      languages,
    }));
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

  /** Give it the catalog to ask about operations, since row rules also reach those they do not name. */
  rightsOf(caller: Caller, agent?: string, catalog?: Operation[]): Rights {
    const agents = agent === undefined ? [] : [this.get(caller, agent)];
    return new Rights(this.tenantOf(caller), caller, agents, catalog);
  }

  roleNames(caller: Caller): string[] {
    return [...this.tenantOf(caller).roles.keys()];
  }

  /** All of the tenant's, whoever may use them. */
  operationsOf({ tenant }: Caller): Promise<Operation[]> {
    return this.catalogs.operationsOf(tenant);
  }

  /** With the fields that the caller's roles have met in replies. */
  async usableOperations(caller: Caller, agent?: string): Promise<Operation[]> {
    const all = await this.operationsOf(caller);
    const rights = this.rightsOf(caller, agent, all);
    const usable = all.filter((one) => rights.mayUse(one));
    return this.withLearned(caller, usable);
  }

  withLearned(caller: Caller, operations: Operation[]): Promise<Operation[]> {
    return this.learned.addTo(caller.tenant, this.rightsOf(caller), operations);
  }

  tenantOf({ tenant }: Caller): TenantConfig {
    const config = this.config.tenant(tenant);
    if (!config) throw new BxError('unauthorized', `The tenant "${tenant}" is not configured.`);
    return config;
  }
}
