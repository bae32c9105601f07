import { hash } from 'node:crypto';
import {
  type AgentConfig,
  type MaskKind,
  type RoleConfig,
  roleSchema,
  type RowRule,
  type TenantConfig,
  type TextPattern,
} from '@bx/config';
import { BxError, type Json, type JsonObject } from '@bx/contract';
import { type Caller, type Delegation, mayActFor } from './caller.js';
import { jointRoles } from './joint-role.js';
import { MaskRules } from './masks/mask-rules.js';
import type { Operation } from './operation.js';
import { matchesAny } from './patterns.js';
import type { ReadRights } from './read-rights.js';
import { CallerRows, type Role } from './rows/caller-rows.js';
import { ParentRecords } from './rows/parents/parent-records.js';
import type { OpaqueObstacle, RowScope } from './rows/row-scope.js';

type User = Pick<Caller, 'subject' | 'roles' | 'attributes'> & Delegation;

const NO_CATALOG: Operation[] = [];

/** A caller could call its own tools without bx, so it needs no role. Their writes need approval. */
const SUPPLIER: Role = { ...roleSchema.parse({ read: ['*'], write: ['*'] }), name: 'supplier' };

export const LISTS = { read: ['read'], write: ['write', 'writeUnattended'] } as const;

/** What a caller with some roles may do through an agent. Anything not allowed is denied. */
export class Rights {
  /** The masks of all the caller's roles: holding another role never reveals a field. */
  readonly masks: MaskRules;
  readonly roles: Role[];
  readonly rows: CallerRows;
  /** Whose rights must each allow a call: the caller's alone, or a key's and its person's. */
  readonly sides: Rights[];

  constructor(
    readonly tenant: TenantConfig,
    readonly user: User,
    /** The agent, then any whose task it serves. Each of them must allow a call. */
    readonly agents: AgentConfig[] = [],
    /** The tenant's operations, from which row rules learn what else shows their records. */
    readonly catalog: Operation[] = NO_CATALOG,
    parents = new ParentRecords(),
  ) {
    const both = partiesOf(tenant, user)?.map(
      (party) => new Rights(tenant, party, agents, catalog, parents),
    );
    this.sides = both ?? [this];
    this.roles =
      both?.flatMap((side) => side.roles) ??
      user.roles.flatMap((name) => {
        const role = tenant.roles.get(name);
        return role ? { ...role, name } : [];
      });
    const { subject, roles, attributes } = user;
    this.rows = new CallerRows(
      { ...attributes, subject, roles },
      catalog,
      (one) => this.rolesFor(one),
      this.roles.flatMap(({ rows }) => rows),
      parents,
    );
    this.masks = masksOf(tenant, this.roles);
  }

  get readRights(): ReadRights {
    const [agentAllows = ['*'], ...parentsAllow] = this.agents.map(({ allow }) => allow ?? ['*']);
    return {
      read: [...new Set(this.roles.flatMap((role) => role.read))],
      agentAllows,
      parentsAllow,
      masks: this.masks.fields,
      roleMasks: this.masks.roles,
      textMasks: this.masks.text,
      unmaskable: this.roles.flatMap((role) => role.unmaskable),
      grants: this.sides.flatMap((side) => side.grants),
      ...(this.isJoint && { sides: this.sides.map((side) => side.readRights) }),
    };
  }

  /** The same for callers who hold the same roles, and are shown the same fields of the same rows. */
  get outlook(): string {
    if (this.isJoint) {
      return hash('sha256', this.sides.map((side) => side.outlook).join(), 'base64url');
    }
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
    return (
      this.agentAllows(operation.name, operation.isSupplied) &&
      this.usableRoles(operation).length > 0
    );
  }

  needsApproval(operation: Operation): boolean {
    return operation.effect === 'write' && this.unattendedRoles(operation).length === 0;
  }

  authorize(operation: Operation): void {
    const { name, effect } = operation;
    if (!this.agentAllows(name, operation.isSupplied)) {
      throw new BxError('denied', `This agent may not use ${name}.`);
    }
    const lacking = this.sides.find((side) => side.rolesFor(operation).length === 0)?.user;
    if (lacking) {
      const whose = this.isJoint ? `The roles of ${lacking.subject}` : 'Your roles';
      const roles = lacking.roles.join(', ') || 'none';
      throw new BxError('denied', `${whose} (${roles}) do not allow the ${effect} ${name}.`);
    }
    if (!this.mayUse(operation)) throw this.rowScope(operation).refusal();
  }

  /** A file has no fields or text to check, and plain text has no fields. */
  mayReceive(operation: Operation, kind: 'file' | 'text', obstacle: OpaqueObstacle): boolean {
    if (obstacle instanceof BxError) return false;
    return this.sides.every((side) => {
      const isMasked = kind === 'file' ? !side.masks.isEmpty : side.masks.hasFields;
      const isRestricted = isMasked || (!!obstacle && side.hasRowRules);
      return !isRestricted || side.listsAsUnmaskable(operation.name);
    });
  }

  listsAsUnmaskable(name: string): boolean {
    return this.roles.some(({ unmaskable }) => matchesAny(unmaskable, name));
  }

  rolesFor(operation: Operation): Role[] {
    if (this.isJoint) return this.jointly((side) => side.rolesFor(operation));
    const { name, effect, isSupplied } = operation;
    const roles = isSupplied ? [...this.roles, SUPPLIER] : this.roles;
    return roles.filter((role) => LISTS[effect].some((list) => matchesAny(role[list], name)));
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
    const concernedOf = ({ roles, rows }: Rights): Role[] =>
      roles.filter((role) => {
        const { own, denial } = rows.coverageOf(role, operation);
        return own.length > 0 || !!denial || matchesAny(role.read, record ?? name);
      });
    const concerned = this.isJoint
      ? this.jointly(concernedOf, (side) => [side.roles])
      : concernedOf(this);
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

  /** The agent at the root was given its caller's tools, so only subagents' lists bear on them. */
  agentAllows(name: string, isSupplied = false): boolean {
    const agents = isSupplied ? this.agents.slice(0, -1) : this.agents;
    return agents.every(({ allow }) => !allow || matchesAny(allow, name));
  }

  private get isJoint(): boolean {
    return this.sides.length > 1;
  }

  private get grants(): ReadRights['grants'] {
    const hashOf = (rule: RowRule): string =>
      hash('sha256', this.rows.fingerprintOf(rule), 'base64url');
    return this.roles.map(({ read, rows }) => ({ read, rows: rows.map(hashOf) }));
  }

  /** Pairs the roles that `choose` finds on each side. `otherwise` is for a side with none. */
  private jointly(
    choose: (side: Rights) => Role[],
    otherwise: (side: Rights) => Role[][] = () => [],
  ): Role[] {
    return jointRoles(
      this.sides.map((side) => {
        const chosen = choose(side).map((role) => [role]);
        return { rows: side.rows, alternatives: chosen.length > 0 ? chosen : otherwise(side) };
      }),
    );
  }

  private unattendedRoles(operation: Operation): Role[] {
    if (this.isJoint) return this.jointly((side) => side.unattendedRoles(operation));
    return this.usableRoles(operation).filter(({ writeUnattended }) =>
      matchesAny(writeUnattended, operation.name),
    );
  }
}

/** For a key that acts for a person: the two of them. Nothing is lent to a key that has lost the right. */
function partiesOf(tenant: TenantConfig, user: User): User[] | undefined {
  const { subject, roles, attributes, onBehalfOf, person } = user;
  if (!onBehalfOf) return undefined;
  const lent =
    person && mayActFor(tenant, roles, onBehalfOf) ? person : { roles: [], attributes: {} };
  return [
    { subject, roles, attributes },
    { subject: onBehalfOf, roles: lent.roles, attributes: lent.attributes },
  ];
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
