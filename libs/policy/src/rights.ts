import { hash } from 'node:crypto';
import type {
  AgentConfig,
  MaskKind,
  RoleConfig,
  RowRule,
  TenantConfig,
  TextPattern,
} from '@bx/config';
import { BxError } from '@bx/errors';
import type { Caller } from './caller.js';
import { MaskRules } from './masks/mask-rules.js';
import { matchesAny, matchesPattern } from './patterns.js';
import type { ReadRights } from './read-rights.js';
import { RowScope } from './rows/row-scope.js';
import { RowTest } from './rows/row-test.js';

export interface Operation {
  name: string;
  effect: 'read' | 'write';
  returns?: { paths?: string[]; fields?: { name: string }[] };
}

export type Role = RoleConfig & { name: string };

export const LISTS = { read: ['read'], write: ['write', 'writeUnattended'] } as const;

/** What a caller with some roles may do through an agent. Anything not allowed is denied. */
export class Rights {
  /** The masks of all the caller's roles: holding another role never reveals a field. */
  readonly masks: MaskRules;
  readonly roles: Role[];

  constructor(
    tenant: TenantConfig,
    readonly user: Pick<Caller, 'subject' | 'roles' | 'attributes'>,
    /** The agent, then any whose task it serves. Each of them must allow a call. */
    readonly agents: AgentConfig[] = [],
  ) {
    this.roles = user.roles.flatMap((name) => {
      const role = tenant.roles.get(name);
      return role ? { ...role, name } : [];
    });
    this.masks = new MaskRules(
      this.roles.map(({ name, mask, maskExcept }) => ({ name, mask, maskExcept })),
      this.roles.flatMap((role) => Object.entries(role.maskText) as [TextPattern, MaskKind][]),
    );
  }

  get readRights(): ReadRights {
    const [agentAllows = ['*'], ...parentsAllow] = this.agents.map(({ allow }) => allow ?? ['*']);
    const hashOf = (rule: RowRule): string =>
      hash('sha256', this.testOf(rule).fingerprint, 'base64url');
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
    const { masks, textMasks, grants = [] } = this.readRights;
    const roles = this.roles.map(({ name }, place) => JSON.stringify([name, grants[place]?.rows]));
    const excepting = this.masks.roles.filter(({ maskExcept }) => maskExcept.length > 0);
    const sight = [roles.sort(), masks, textMasks, ...excepting];
    return hash('sha256', JSON.stringify(sight), 'base64url');
  }

  /** True also for a write that needs approval. */
  mayUse(operation: Operation): boolean {
    return this.agentAllows(operation.name) && this.rolesFor(operation).length > 0;
  }

  needsApproval({ name, effect }: Operation): boolean {
    return effect === 'write' && this.unattendedRoles(name).length === 0;
  }

  authorize(operation: Operation): void {
    const { name, effect } = operation;
    if (!this.agentAllows(name)) throw new BxError('denied', `This agent may not use ${name}.`);
    if (!this.mayUse(operation)) {
      const roles = this.user.roles.join(', ') || 'none';
      throw new BxError('denied', `Your roles (${roles}) do not allow the ${effect} ${name}.`);
    }
  }

  /** A file has no fields or text to check, and plain text has no fields. */
  mayReceive(operation: Operation, kind: 'file' | 'text'): boolean {
    const isMasked = kind === 'file' ? !this.masks.isEmpty : this.masks.hasFields;
    if (!isMasked && !this.rowScope(operation).isChecked) return true;
    return this.roles.some(({ unmaskable }) => matchesAny(unmaskable, operation.name));
  }

  rolesFor({ name, effect }: Operation): Role[] {
    return this.roles.filter((role) => LISTS[effect].some((list) => matchesAny(role[list], name)));
  }

  /** A write also comes under the rules for `record`, the read that shows what it changes. */
  rowScope(operation: Operation, record?: string): RowScope {
    return this.scopeOf(this.rolesFor(operation), operation.name, record);
  }

  /** The records that may be written without approval. */
  unattendedScope({ name }: Operation, record?: string): RowScope {
    return this.scopeOf(this.unattendedRoles(name), name, record);
  }

  /** The records whose change an approver may see. Approving takes no right to call anything. */
  reviewScope(name: string, record?: string): RowScope {
    const concerned = this.roles.filter(
      (role) => rulesOver(role, name, record).length > 0 || matchesAny(role.read, record ?? name),
    );
    return concerned.length > 0
      ? this.scopeOf(concerned, name, record)
      : new RowScope(name, [{ own: [], nested: [] }]);
  }

  private scopeOf(roles: Role[], name: string, record?: string): RowScope {
    const grants = roles.map((role) => {
      const own = rulesOver(role, name, record);
      const nested = role.rows
        .filter((rule) => own.includes(rule) || sharesConnector(rule, name))
        .map((rule) => this.testOf(rule));
      return { own: nested.filter(({ rule }) => own.includes(rule)), nested };
    });
    return new RowScope(name, grants);
  }

  private testOf(rule: RowRule): RowTest {
    const { subject, roles, attributes } = this.user;
    return new RowTest(rule, { ...attributes, subject, roles });
  }

  private unattendedRoles(name: string): Role[] {
    return this.roles.filter(({ writeUnattended }) => matchesAny(writeUnattended, name));
  }

  private agentAllows(name: string): boolean {
    return this.agents.every(({ allow }) => !allow || matchesAny(allow, name));
  }
}

export function rulesOver({ rows }: RoleConfig, name: string, record?: string): RowRule[] {
  return rows.filter(
    ({ operations, creates }) =>
      matchesAny([...operations, ...creates], name) || (!!record && matchesAny(operations, record)),
  );
}

function sharesConnector({ operations }: RowRule, name: string): boolean {
  const connectorOf = (dotted: string): string => dotted.split('.')[0] ?? '';
  return operations.some((pattern) => matchesPattern(connectorOf(pattern), connectorOf(name)));
}
