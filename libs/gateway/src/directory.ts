import type { LearnedFields } from '@bx/catalog';
import {
  type AgentConfig,
  type ApprovalsConfig,
  type Config,
  type Limits,
  limitsFor,
  type TenantConfig,
} from '@bx/config';
import type { PersonalGrants } from '@bx/connectors';
import { BxError, didYouMean } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { CompiledRule, compileRowRules, Rights } from '@bx/policy';
import type { LiveConfig, PreparedChange } from '@bx/runtime';
import type { ScriptLibrary } from '@bx/sessions';
import type { CellIdentity } from './cell-scope.js';
import type { Entry, LiveConnectors } from './live-connectors.js';
import { compileInverses, type DeclaredInverse } from './undo/declared-inverses.js';

interface Tenant {
  config: TenantConfig;
  rules: CompiledRule[];
  inverses: Map<string, DeclaredInverse | null>;
}

/** Every tenant's operations, and the rules that apply to a cell. It follows the config. */
export class Directory {
  private tenants = new Map<string, Tenant>();

  constructor(
    private readonly config: LiveConfig,
    private readonly connectors: LiveConnectors,
    readonly learned: LearnedFields,
    readonly scripts: ScriptLibrary,
  ) {}

  async open(): Promise<void> {
    this.tenants = compile(this.config.current);
    await this.connectors.open(this.config.current);
    this.config.follow((next) => this.prepare(next));
  }

  configOf(tenant: string): TenantConfig {
    return this.tenant(tenant).config;
  }

  operationsOf(tenant: string): Operation[] {
    return this.connectors.operationsOf(tenant);
  }

  rulesFor(identity: CellIdentity): { rights: Rights; limits: Limits } {
    const { tenant, agent, parentAgents, roles } = identity;
    const { config } = this.tenant(tenant);
    const own = agentOf(config, agent);
    const agents = [own, ...parentAgents.map((parent) => agentOf(config, parent))];
    const user = { ...identity, roles: roles ?? [] };
    const rights = new Rights(config, user, agents, this.operationsOf(tenant));
    return { rights, limits: limitsFor(own.limits, identity.language) };
  }

  approvalsOf(tenant: string): Omit<ApprovalsConfig, 'rules'> & { rules: CompiledRule[] } {
    const { config, rules } = this.tenant(tenant);
    return { ...config.approvals, rules };
  }

  /** What the config says of undoing a write, if anything. */
  inverseOf(tenant: string, name: string): DeclaredInverse | null | undefined {
    return this.tenant(tenant).inverses.get(name);
  }

  usable(tenant: string, rights: Rights): Operation[] {
    return this.operationsOf(tenant).filter((operation) => rights.mayUse(operation));
  }

  grantsOf(tenant: string): PersonalGrants[] {
    return this.connectors.grantsOf(tenant);
  }

  has(tenant: string, name: string): boolean {
    return !!this.connectors.find(tenant, name);
  }

  operationOf(tenant: string, name: string): Operation | undefined {
    return this.connectors.find(tenant, name)?.operation;
  }

  effectOf(tenant: string, name: string): Operation['effect'] | undefined {
    return this.connectors.effectOf(tenant, name);
  }

  /** Suggests only operations that the caller may use. */
  find(tenant: string, name: string, rights: Rights): Entry {
    const entry = this.connectors.find(tenant, name);
    if (entry) return entry;
    const names = this.usable(tenant, rights).map((operation) => operation.name);
    const advice = didYouMean(name, names) || ' Find one with bx.search("…").';
    throw new BxError('unknown_operation', `There is no operation "${name}".${advice}`);
  }

  /** A connector that a reload replaces stays open until the calls under way have ended. */
  during<T>(call: () => Promise<T>): Promise<T> {
    return this.connectors.during(call);
  }

  close(): Promise<void> {
    return this.connectors.close();
  }

  private async prepare(config: Config): Promise<PreparedChange> {
    const tenants = compile(config);
    const connectors = await this.connectors.prepare(config);
    return {
      ...connectors,
      commit: () => {
        this.tenants = tenants;
        return connectors.commit();
      },
    };
  }

  private tenant(name: string): Tenant {
    const tenant = this.tenants.get(name);
    if (!tenant) throw new BxError('denied', "The proxy's config does not have this tenant.");
    return tenant;
  }
}

/** Throws for a rule that is not valid. */
function compile({ tenants }: Config): Map<string, Tenant> {
  return new Map(
    [...tenants].map(([name, config]) => {
      compileRowRules(config);
      const rules = config.approvals.rules.map((rule) => new CompiledRule(rule));
      return [name, { config, rules, inverses: compileInverses(config) }];
    }),
  );
}

function agentOf({ agents }: TenantConfig, name: string): AgentConfig {
  const agent = agents.get(name);
  if (!agent) throw new BxError('denied', `The proxy's config has no agent "${name}".`);
  return agent;
}
