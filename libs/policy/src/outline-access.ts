import type { TenantConfig } from '@bx/config';
import type { Access, OperationAccess } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { CompiledRule } from './approval-rules.js';
import { accessTo, explainAccess } from './explain-access.js';
import { flowsOf } from './flows/operation-flows.js';
import type { Rights } from './rights.js';
import { describeTables } from './tables/describe-tables.js';

/** All that some rights allow and hide, read from the objects that judge each call. */
export function outlineAccess(tenant: TenantConfig, rights: Rights, catalog: Operation[]): Access {
  const operations = { read: 0, unattended: 0, approval: 0, denied: 0 };
  for (const operation of catalog) operations[accessTo(rights, operation)]++;
  const confidential = catalog
    .filter((operation) => rights.mayUse(operation))
    .map((operation) => ({ name: operation.name, notTo: flowsOf(tenant.flows, operation).notTo }))
    .filter(({ notTo }) => notTo.length > 0);
  return {
    operations,
    masks: Object.entries(rights.masks.fields).map(([field, kind]) => ({ field, kind })),
    maskExceptions: rights.masks.roles
      .filter(({ maskExcept }) => maskExcept.length > 0)
      .map(({ name = '', maskExcept }) => ({ role: name, fields: maskExcept })),
    confidential: [...Map.groupBy(confidential, ({ notTo }) => notTo.join()).values()].map(
      (alike) => ({
        operations: alike.map(({ name }) => name),
        notTo: alike[0]?.notTo ?? [],
      }),
    ),
    textMasks: Object.entries(rights.masks.text).map(([pattern, kind]) => ({ pattern, kind })),
    rows: rights.roles.flatMap(({ name: role, rows }) =>
      rows.map(({ operations, where, via }) => ({
        ...{ role, operations, where },
        via: via && { field: via.field, operation: via.operation },
      })),
    ),
  };
}

export function outlineOperations(
  tenant: TenantConfig,
  rights: Rights,
  operations: Operation[],
): OperationAccess[] {
  const rules = tenant.approvals.rules.map((rule) => [rule.name, new CompiledRule(rule)] as const);
  return operations.map((operation) => {
    const { name, summary = '', effect } = operation;
    const { access, masks, rows } = explainAccess(rights, operation);
    const known = { name, summary, effect, access };
    if (access === 'denied')
      return { ...known, masks: [], rows: [], tables: [], approvalRules: [] };

    const tables = describeTables(rights, operation)
      .filter(({ treatment }) => treatment !== 'unrelated')
      .map(({ role, operation: table, treatment }) => ({
        ...{ name: table, role },
        isDenied: treatment === 'denied',
      }));
    const covering = effect === 'write' ? rules.filter(([, rule]) => rule.covers(name)) : [];
    return {
      ...known,
      masks,
      rows,
      tables,
      approvalRules: covering.map(([rule]) => rule),
      flows: outlineFlows(tenant, operation),
    };
  });
}

function outlineFlows(tenant: TenantConfig, operation: Operation): OperationAccess['flows'] {
  const { untrusted, destinations, notTo } = flowsOf(tenant.flows, operation);
  const { extent, fields, except } = untrusted;
  return {
    untrusted: { extent, fields, trusted: except },
    destinations: [...destinations.arguments, ...destinations.links],
    notTo,
  };
}
