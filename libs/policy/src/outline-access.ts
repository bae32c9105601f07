import type { TenantConfig } from '@bx/config';
import type { Access, OperationAccess } from '@bx/contract';
import { CompiledRule } from './approval-rules.js';
import { accessTo, explainAccess } from './explain-access.js';
import { MaskRules } from './masks/mask-rules.js';
import type { Operation } from './operation.js';
import type { Rights } from './rights.js';
import { describeTables } from './tables/describe-tables.js';

/** All that some rights allow and hide, read from the objects that judge each call. */
export function outlineAccess(rights: Rights): Access {
  const operations = { read: 0, unattended: 0, approval: 0, denied: 0 };
  for (const operation of rights.catalog) operations[accessTo(rights, operation)]++;
  return {
    operations,
    masks: rights.masks.roles.flatMap((role) =>
      Object.entries(new MaskRules([role]).fields).map(([field, kind]) => ({
        ...{ role: role.name ?? '', field, kind },
        except: role.maskExcept,
      })),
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
    return { ...known, masks, rows, tables, approvalRules: covering.map(([rule]) => rule) };
  });
}
