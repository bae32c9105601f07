import type { TenantConfig } from '@bx/config';
import type { Attributes } from '@bx/contract';

/** Who is asking, as established by an API key. */
export interface Caller extends Delegation {
  tenant: string;
  subject: string;
  keyId: string;
  roles: string[];
  attributes: Attributes;
  /** Who may hold this key. Running code decides on no request, so its caller has none. */
  lineage?: Lineage;
}

/** Set while a key acts for a person. */
export interface Delegation {
  onBehalfOf?: string | null;
  /** What that person has now. Without it they have no rights, and so neither has the caller. */
  person?: Pick<Caller, 'roles' | 'attributes'>;
}

interface Lineage {
  /** All the names that the holder counts as. */
  names: string[];
  /** Who made the key, then who made the key with which they did so, and so on. */
  madeBy: string[];
  /** The same people, under all their names. */
  makers: string[];
}

export function isAdmin({ roles }: Pick<Caller, 'roles'>): boolean {
  return roles.includes('admin');
}

export function canAudit(caller: Pick<Caller, 'roles'>): boolean {
  return isAdmin(caller) || caller.roles.includes('auditor');
}

/** An admin is also an approver and an auditor, but holds no role of the tenant's own. */
export function effectiveRoles(caller: Caller): string[] {
  return isAdmin(caller) ? [...new Set([...caller.roles, 'approver', 'auditor'])] : caller.roles;
}

/** No built-in role gives this, not even admin. */
export function mayActFor(tenant: TenantConfig, roles: string[], subject: string): boolean {
  return roles
    .flatMap((name) => tenant.roles.get(name)?.actFor ?? [])
    .some((one) => (one.startsWith('*') ? subject.endsWith(one.slice(1)) : one === subject));
}
