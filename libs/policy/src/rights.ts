import type { AgentConfig, RoleConfig, TenantConfig } from '@bx/config';
import { BxError } from '@bx/errors';
import type { Caller } from './caller.js';
import { MaskRules } from './mask-rules.js';
import { matchesPattern } from './patterns.js';
import type { ReadRights } from './read-rights.js';

interface Operation {
  name: string;
  effect: 'read' | 'write';
}

/** What a caller with some roles may do through one agent. Anything not allowed is denied. */
export class Rights {
  /** The masks of all the caller's roles: holding another role never reveals a field. */
  readonly masks: MaskRules;
  private readonly roles: RoleConfig[];

  constructor(
    tenant: TenantConfig,
    private readonly user: Pick<Caller, 'subject' | 'roles' | 'attributes'>,
    /** The agent, then any whose task it serves. Each of them must allow a call. */
    private readonly agents: AgentConfig[] = [],
  ) {
    this.roles = user.roles.flatMap((name) => tenant.roles.get(name) ?? []);
    this.masks = new MaskRules(this.roles.flatMap((role) => Object.entries(role.mask)));
  }

  get readRights(): ReadRights {
    const read = [...new Set(this.roles.flatMap((role) => role.read))];
    return { read, agentAllows: this.agents[0]?.allow ?? ['*'], masks: this.masks.fields };
  }

  /** True also for a write that needs approval. */
  mayUse({ name, effect }: Operation): boolean {
    const lists = effect === 'read' ? (['read'] as const) : (['write', 'writeUnattended'] as const);
    return this.agentAllows(name) && lists.some((list) => this.grants(list, name));
  }

  needsApproval({ name, effect }: Operation): boolean {
    return effect === 'write' && !this.grants('writeUnattended', name);
  }

  authorize(operation: Operation): void {
    const { name, effect } = operation;
    if (!this.agentAllows(name)) throw new BxError('denied', `This agent may not use ${name}.`);
    if (!this.mayUse(operation)) {
      const roles = this.user.roles.join(', ') || 'none';
      throw new BxError('denied', `Your roles (${roles}) do not allow the ${effect} ${name}.`);
    }
  }

  private agentAllows(name: string): boolean {
    return this.agents.every(
      ({ allow }) => allow?.some((pattern) => matchesPattern(pattern, name)) ?? true,
    );
  }

  private grants(list: 'read' | 'write' | 'writeUnattended', name: string): boolean {
    return this.roles.some((role) => role[list].some((pattern) => matchesPattern(pattern, name)));
  }
}
