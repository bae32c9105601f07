import { searchOperations, stubsFor, toEntry, toItem } from '@bx/catalog';
import type { TenantConfig } from '@bx/config';
import { BxError, didYouMean } from '@bx/contract';
import * as api from '@bx/contract';
import type { Operation } from '@bx/plugin';
import {
  accessTo,
  type Caller,
  canAudit,
  explainAccess,
  outlineAccess,
  outlineOperations,
  type Rights,
} from '@bx/policy';

interface Source {
  operationsOf(caller: Caller): Promise<Operation[]>;
  withLearned(caller: Caller, operations: Operation[]): Promise<Operation[]>;
  rightsOf(caller: Caller, agent: string | undefined, catalog: Operation[]): Rights;
  roleNames(caller: Caller): string[];
  tenantOf(caller: Caller): TenantConfig;
}

/** The catalog as a caller sees it or, for those who review access, as any role would. */
export class CatalogViews {
  constructor(private readonly source: Source) {}

  async list(caller: Caller, query: api.CatalogQuery): Promise<api.List<api.CatalogItem>> {
    if (query.denied) assertReviewer(caller, 'list what may not be used');
    const { rights, operations } = await this.viewOf(caller, query, query.denied);
    const page = api.pageOf(searchOperations(operations, query.q ?? ''), query);
    return {
      ...page,
      items: page.items.map((operation) => toItem(operation, accessTo(rights, operation))),
    };
  }

  async entry(caller: Caller, name: string, view: api.CatalogView): Promise<api.CatalogEntry> {
    const { rights, operations } = await this.viewOf(caller, view, canAudit(caller));
    const operation = operations.find((one) => one.name === name);
    if (operation) return toEntry(operation, explainAccess(rights, operation));

    const advice = didYouMean(
      name,
      operations.map((one) => one.name),
    );
    throw new BxError('not_found', `There is no operation "${name}" that you may see.${advice}`);
  }

  async stubs(caller: Caller, view: api.CatalogView): Promise<api.Stubs> {
    return stubsFor((await this.viewOf(caller, view)).operations);
  }

  async access(caller: Caller, view: api.CatalogView): Promise<api.Access> {
    assertReviewer(caller, 'review access');
    const { rights, operations } = await this.viewOf(caller, view, true);
    return outlineAccess(this.source.tenantOf(caller), rights, operations);
  }

  async operationAccess(
    caller: Caller,
    { access, q = '', ...query }: api.OperationAccessQuery,
  ): Promise<api.List<api.OperationAccess>> {
    assertReviewer(caller, 'review access');
    const { rights, operations } = await this.viewOf(caller, query, access === 'denied');
    const wanted = operations.filter((one) => !access || accessTo(rights, one) === access);
    const page = api.pageOf(searchOperations(wanted, q), query);
    return { ...page, items: outlineOperations(this.source.tenantOf(caller), rights, page.items) };
  }

  roles(caller: Caller, page: api.ListQuery): api.List<api.Role> {
    assertReviewer(caller, 'list roles');
    return api.pageOf(
      this.source.roleNames(caller).map((name) => ({ name })),
      page,
    );
  }

  private async viewOf(
    caller: Caller,
    { agent, role }: api.CatalogView,
    withDenied = false,
  ): Promise<{ rights: Rights; operations: Operation[] }> {
    const viewer = role === undefined ? caller : this.holding(caller, role);
    const all = await this.source.operationsOf(caller);
    const rights = this.source.rightsOf(viewer, agent, all);
    const shown = all.filter((one) => withDenied || rights.mayUse(one));
    return { rights, operations: await this.source.withLearned(viewer, shown) };
  }

  private holding(caller: Caller, list: string): Caller {
    assertReviewer(caller, 'see the catalog as another role');
    const known = this.source.roleNames(caller);
    const roles = list.split(',').map((name) => name.trim());
    const unknown = roles.find((name) => !known.includes(name));
    if (unknown === undefined) return { ...caller, roles };
    const advice = didYouMean(unknown, known) || ` Roles: ${known.join(', ') || 'none'}.`;
    throw new BxError('invalid_request', `There is no role "${unknown}".${advice}`);
  }
}

function assertReviewer(caller: Caller, action: string): void {
  if (!canAudit(caller))
    throw new BxError('forbidden', `Only an admin or an auditor may ${action}.`);
}
