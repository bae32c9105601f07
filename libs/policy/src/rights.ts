import { hash } from 'node:crypto';
import type {
  AgentConfig,
  MaskKind,
  RoleConfig,
  RowRule,
  TenantConfig,
  TextPattern,
} from '@bx/config';
import { BxError, type Json, type JsonObject } from '@bx/contract';
import type { Caller } from './caller.js';
import { MaskRules } from './masks/mask-rules.js';
import type { Operation } from './operation.js';
import { matchesAny } from './patterns.js';
import type { ReadRights } from './read-rights.js';
import { CallerRows } from './rows/caller-rows.js';
import type { OpaqueObstacle, RowScope } from './rows/row-scope.js';

export type Role = RoleConfig & { name: string };

const NO_CATALOG: Operation[] = [];

export const LISTS = { read: ['read'], write: ['write', 'writeUnattended'] } as const;

/** What a caller with some roles may do through an agent. Anything not allowed is denied. */
export class Rights {
  /** The masks of all the caller's roles: holding another role never reveals a field. */
  readonly masks: MaskRules;
  readonly roles: Role[];
  readonly rows: CallerRows;

  constructor(
    private readonly tenant: TenantConfig,
    readonly user: Pick<Caller, 'subject' | 'roles' | 'attributes'>,
    /** The agent, then any whose task it serves. Each of them must allow a call. */
    readonly agents: AgentConfig[] = [],
    /** The tenant's operations, from which row rules learn what else shows their records. */
    readonly catalog: Operation[] = NO_CATALOG,
  ) {
    this.roles = user.roles.flatMap((name) => {
      const role = tenant.roles.get(name);
      return role ? { ...role, name } : [];
    });
    const { subject, roles, attributes } = user;
    this.rows = new CallerRows(
      { ...attributes, subject, roles },
      catalog,
      (one) => this.rolesFor(one),
      this.roles.flatMap(({ rows }) => rows),
    );
    this.masks = masksOf(tenant, this.roles);
  }

  get readRights(): ReadRights {
    const [agentAllows = ['*'], ...parentsAllow] = this.agents.map(({ allow }) => allow ?? ['*']);
    const hashOf = (rule: RowRule): string =>
      hash('sha256', this.rows.fingerprintOf(rule), 'base64url');
    return {
      read: [...new Set(this.roles.flatMap((role) => role.read))],
      agentAllows,
      parentsAllow,
      masks: this.masks.fields,
      roleMasks: this.masks.roles,
      textMasks: this.masks.text,
      unmaskable: this.roles.flatMap((role) => role.unmaskable),
      grants: this.roles.map(({ read, rows }) => ({ read, rows: rows.map(hashOf) })),
    };
  }

  /** The same for callers who hold the same roles, and are shown the same fields of the same rows. */
  get outlook(): string {
    const { masks, textMasks, grants } = this.readRights;
    const roles = this.roles.map(({ name }, place) => JSON.stringify([name, grants[place]?.rows]));
    const excepting = this.masks.roles.filter(({ maskExcept }) => maskExcept.length > 0);
    const sight = [roles.sort(), masks, textMasks, ...excepting];
    return hash('sha256', JSON.stringify(sight), 'base64url');
  }

  get hasRowRules(): boolean {
    return this.roles.some(({ rows }) => rows.length > 0);
  }

  get hasViaRules(): boolean {
    return this.roles.some(hasViaRule);
  }

  over(catalog: Operation[]): Rights {
    return new Rights(this.tenant, this.user, this.agents, catalog);
  }

  /** True also for a write that needs approval. */
  mayUse(operation: Operation): boolean {
    return this.agentAllows(operation.name) && this.usableRoles(operation).length > 0;
  }

  needsApproval(operation: Operation): boolean {
    return operation.effect === 'write' && this.unattendedRoles(operation).length === 0;
  }

  authorize(operation: Operation): void {
    const { name, effect } = operation;
    if (!this.agentAllows(name)) throw new BxError('denied', `This agent may not use ${name}.`);
    if (this.rolesFor(operation).length === 0) {
      const roles = this.user.roles.join(', ') || 'none';
      throw new BxError('denied', `Your roles (${roles}) do not allow the ${effect} ${name}.`);
    }
    if (!this.mayUse(operation)) throw this.rowScope(operation).refusal();
  }

  /** A file has no fields or text to check, and plain text has no fields. */
  mayReceive(operation: Operation, kind: 'file' | 'text', obstacle: OpaqueObstacle): boolean {
    const isMasked = kind === 'file' ? !this.masks.isEmpty : this.masks.hasFields;
    if (obstacle instanceof BxError) return false;
    if (!isMasked && !obstacle) return true;
    return this.roles.some(({ unmaskable }) => matchesAny(unmaskable, operation.name));
  }

  rolesFor({ name, effect }: Operation): Role[] {
    return this.roles.filter((role) => LISTS[effect].some((list) => matchesAny(role[list], name)));
  }

  rowScope(operation: Operation, args: JsonObject = {}): RowScope {
    return this.rows.scopeOf(this.rolesFor(operation), operation, args);
  }

  /** The records that may be written without approval. */
  unattendedScope(operation: Operation, args: JsonObject = {}): RowScope {
    return this.rows.scopeOf(this.unattendedRoles(operation), operation, args);
  }

  /**
   * The records of someone else's call that a viewer may see. Viewing takes no right to call
   * anything. `record` is the read that shows what a write changes.
   */
  reviewScope(name: string, record?: string, args: JsonObject = {}): RowScope {
    const listed = this.catalog.find((one) => one.name === name);
    const operation = listed ?? { name, record, effect: record ? 'write' : 'read' };
    const concerned = this.roles.filter((role) => {
      const { own, denial } = this.rows.coverageOf(role, operation);
      return own.length > 0 || !!denial || matchesAny(role.read, record ?? name);
    });
    return concerned.length > 0
      ? this.rows.scopeOf(concerned, operation, args)
      : this.rows.scopeOfAll(this.roles, operation, args);
  }

  /** Asks for the parents by which any of the tenant's roles would judge a write. */
  askAsEveryRole(operation: Operation, args: JsonObject, before: Json | undefined): void {
    for (const [name, role] of this.tenant.roles) {
      if (!hasViaRule(role)) continue;
      this.rows.scopeOf([{ ...role, name }], operation, args).askForParents(before ?? null);
    }
  }

  /** Those of the roles that list the operation, and whose row rules do not deny it. */
  usableRoles(operation: Operation): Role[] {
    return this.rolesFor(operation).filter((role) => !this.rows.coverageOf(role, operation).denial);
  }

  agentAllows(name: string): boolean {
    return this.agents.every(({ allow }) => !allow || matchesAny(allow, name));
  }

  private unattendedRoles(operation: Operation): Role[] {
    return this.usableRoles(operation).filter(({ writeUnattended }) =>
      matchesAny(writeUnattended, operation.name),
    );
  }
}

function hasViaRule({ rows }: RoleConfig): boolean {
  return rows.some(({ via }) => via);
}

const masksByTenant = new WeakMap<TenantConfig, Map<string, MaskRules>>();

/** Rights are made for every call, so each set of roles has its masks compiled once. */
function masksOf(tenant: TenantConfig, roles: Role[]): MaskRules {
  const known = masksByTenant.get(tenant) ?? new Map<string, MaskRules>();
  const key = JSON.stringify(roles.map(({ name }) => name));
  const masks =
    known.get(key) ??
    new MaskRules(
      roles.map(({ name, mask, maskExcept }) => ({ name, mask, maskExcept })),
      roles.flatMap((role) => Object.entries(role.maskText) as [TextPattern, MaskKind][]),
    );
  masksByTenant.set(tenant, known.set(key, masks));
  return masks;
}
