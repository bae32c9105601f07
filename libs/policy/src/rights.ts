import type { AgentConfig, RoleConfig, TenantConfig } from '@bx/config';
import { BxError } from '@bx/errors';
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
    private readonly roleNames: string[],
    private readonly agent?: AgentConfig,
  ) {
    this.roles = roleNames.flatMap((name) => tenant.roles.get(name) ?? []);
    this.masks = new MaskRules(this.roles.flatMap((role) => Object.entries(role.mask)));
  }

  get readRights(): ReadRights {
    const read = [...new Set(this.roles.flatMap((role) => role.read))];
    return { read, agentAllows: this.agent?.allow ?? ['*'], masks: this.masks.fields };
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
      const roles = this.roleNames.join(', ') || 'none';
      throw new BxError('denied', `Your roles (${roles}) do not allow the ${effect} ${name}.`);
    }
  }

  private agentAllows(name: string): boolean {
    return this.agent?.allow?.some((pattern) => matchesPattern(pattern, name)) ?? true;
  }

  private grants(list: 'read' | 'write' | 'writeUnattended', name: string): boolean {
    return this.roles.some((role) => role[list].some((pattern) => matchesPattern(pattern, name)));
  }
}
