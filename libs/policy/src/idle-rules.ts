import type { RoleConfig, TenantConfig } from '@bx/config';
import { didYouMean } from '@bx/contract';
import { plainName, segmentsOf } from './field-names.js';
import { idleMasks, relatedFields } from './masks/mask-reach.js';
import { declaredPaths, type Operation } from './operation.js';
import { matchesAny, matchesPattern } from './patterns.js';
import { RowCondition } from './rows/row-condition.js';
import { isWhereRule } from './rows/row-rule.js';
import { withTableReads } from './tables/table-reads.js';

/** Settings that match nothing in a tenant's catalog, and so are probably misspelt, as sentences. */
export function findIdleRules(tenant: TenantConfig, operations: Operation[]): string[] {
  const writes = operations.filter(({ effect }) => effect === 'write');
  return [
    ...[...tenant.roles].flatMap(([name, role]) =>
      [
        ...idleInRole(role, operations),
        ...idleMasks(role, operations.flatMap(declaredPaths)),
        ...missingRowFields(role, operations),
      ].map((problem) => `Role ${name}: ${problem}`),
    ),
    ...[...tenant.agents].flatMap(([name, { allow = [] }]) =>
      idle('allow', allow, operations, 'operation').map((problem) => `Agent ${name}: ${problem}`),
    ),
    ...tenant.approvals.rules.flatMap(({ name, operations: patterns }) =>
      idle('operations', patterns, writes, 'write').map(
        (problem) => `Approval rule "${name}": ${problem}`,
      ),
    ),
  ];
}

/** The fields that masks catch by a related name, and so perhaps wrongly, as sentences. */
export function findRelatedFields({ roles }: TenantConfig, operations: Operation[]): string[] {
  const declared = operations.flatMap(declaredPaths);
  return [...roles].flatMap(([name, role]) =>
    relatedFields(role, declared).map((reach) => `Role ${name}: ${reach}`),
  );
}

function idleInRole(role: RoleConfig, operations: Operation[]): string[] {
  const { read = [], write = [] } = Object.groupBy(operations, ({ effect }) => effect);
  const ruled = withTableReads(operations);
  const parents = ruled.filter(({ effect }) => effect === 'read');
  return [
    ...idle('read', role.read, read, 'read'),
    ...idle('write', role.write, write, 'write'),
    ...idle('writeUnattended', role.writeUnattended, write, 'write'),
    ...idle('unmaskable', role.unmaskable, operations, 'operation'),
    ...role.rows.flatMap((rule) => [
      ...idle('rows', rule.operations, ruled, 'operation'),
      ...idle('creates', rule.creates, write, 'write'),
      ...idle('via', rule.via ? [rule.via.operation] : [], parents, 'read'),
      ...idle('unrelated', rule.unrelated ?? [], ruled, 'operation'),
    ]),
  ];
}

function idle(list: string, patterns: string[], among: Operation[], noun: string): string[] {
  const names = among.map(({ name }) => name);
  return patterns
    .filter((pattern) => !names.some((name) => matchesPattern(pattern, name)))
    .map((pattern) => `${pattern} under ${list} matches no ${noun}.${didYouMean(pattern, names)}`);
}

function missingRowFields(role: RoleConfig, operations: Operation[]): string[] {
  const reads = operations.filter(
    ({ name, effect }) => effect === 'read' && matchesAny(role.read, name),
  );
  const scopedOtherwise = role.rows.flatMap(({ via, operations: named, unrelated = [] }) =>
    via ? named : unrelated,
  );
  return role.rows.filter(isWhereRule).flatMap((rule) =>
    reads
      .filter(({ name }) => !matchesAny(scopedOtherwise, name))
      .filter((read) => matchesAny(rule.operations, read.name) && declaredPaths(read).length > 0)
      .flatMap((read) => {
        const declared = new Set(declaredPaths(read).flatMap(segmentsOf));
        return [...RowCondition.of(rule).fields]
          .filter((field) => !declared.has(plainName(field)))
          .map(
            (field) =>
              `the row rule "${rule.where}" reads ${field}, which ${read.name} does not declare, so it would be refused.`,
          );
      }),
  );
}
