import type { MaskKind } from '@bx/config';
import { declaredPaths, type Operation } from './operation.js';
import { matchesAny, matchesPattern } from './patterns.js';
import { LISTS, type Rights } from './rights.js';
import { describeCoverage } from './rows/describe-coverage.js';
import { ruleText } from './rows/row-rule.js';
import { describeTables } from './tables/describe-tables.js';

export interface AccessExplanation {
  access: 'read' | 'unattended' | 'approval' | 'denied';
  reasons: string[];
  /** The declared fields that are masked; every mask, if the operation declares none. */
  masks: { path: string; kind: MaskKind; role: string }[];
  textMasks: { pattern: string; kind: MaskKind; role: string }[];
  rows: { role: string; rule: string }[];
  /** Whether a file in its reply would be released. */
  unmaskable: boolean;
}

/** What a caller may do with an operation and see of it, and which settings make it so. */
export function explainAccess(rights: Rights, operation: Operation): AccessExplanation {
  return {
    access: accessTo(rights, operation),
    reasons: [
      ...reasonsFor(rights, operation),
      ...rowReasonsFor(rights, operation),
      ...tableReasonsFor(rights, operation),
    ],
    masks: masksOn(rights, operation),
    textMasks: Object.entries(rights.masks.text).map(([pattern, kind]) => {
      const role = rights.roles.find(({ maskText }) =>
        Object.entries(maskText).some((entry) => entry[0] === pattern && entry[1] === kind),
      );
      return { pattern, kind, role: role?.name ?? '' };
    }),
    rows: rowRulesOn(rights, operation),
    unmaskable:
      rights.mayUse(operation) &&
      rights.mayReceive(operation, 'file', rights.rowScope(operation).obstacleToOpaque()),
  };
}

/** The rules that choose an operation's own records. None, if one role shows them all. */
export function rowRulesOn(rights: Rights, operation: Operation): AccessExplanation['rows'] {
  const byRole = rights
    .usableRoles(operation)
    .map((role) =>
      rights.rows
        .coverageOf(role, operation)
        .own.map((rule) => ({ role: role.name, rule: ruleText(rule) })),
    );
  return byRole.every((rules) => rules.length > 0) ? byRole.flat() : [];
}

/** What row rules do to the operation although the config does not say so. */
function rowReasonsFor(rights: Rights, operation: Operation): string[] {
  return rights.rolesFor(operation).flatMap((role) => {
    const coverage = rights.rows.coverageOf(role, operation);
    const { treatment, reason } = describeCoverage(coverage);
    const isNews = !!coverage.advice || treatment === 'denied' || treatment === 'watched';
    return isNews ? `Row rules of ${role.name}: ${reason}` : [];
  });
}

function tableReasonsFor(rights: Rights, operation: Operation): string[] {
  return describeTables(rights, operation).flatMap(
    ({ role, operation: table, treatment, reason }) =>
      treatment === 'unrelated' ? [] : `Row rules of ${role}, for ${table}: ${reason}`,
  );
}

export function accessTo(rights: Rights, operation: Operation): AccessExplanation['access'] {
  if (!rights.mayUse(operation)) return 'denied';
  if (operation.effect === 'read') return 'read';
  return rights.needsApproval(operation) ? 'approval' : 'unattended';
}

function reasonsFor(rights: Rights, { name, effect }: Operation): string[] {
  const granted = rights.roles.flatMap((role) =>
    LISTS[effect].flatMap((list) =>
      role[list]
        .filter((pattern) => matchesPattern(pattern, name))
        .map((pattern) => `The role ${role.name} has ${pattern} under ${list}.`),
    ),
  );
  const held = rights.user.roles.join(', ') || 'none';
  const ungranted = `No role (${held}) has it under ${LISTS[effect].join(' or ')}.`;
  const refusals = rights.agents.flatMap(({ allow }, depth) => {
    if (!allow || matchesAny(allow, name)) return [];
    return `${depth === 0 ? 'The' : 'A parent'} agent allows only ${allow.join(', ') || 'nothing'}.`;
  });
  return [...refusals, ...(granted.length > 0 ? granted : [ungranted])];
}

function masksOn({ masks }: Rights, operation: Operation): AccessExplanation['masks'] {
  const declared = declaredPaths(operation);
  return (declared.length > 0 ? declared : Object.keys(masks.fields)).flatMap((path) => {
    const keys = path.split('.');
    const rule = masks.ruleOver(keys);
    if (!rule || masks.ruleOver(keys.slice(0, -1))) return [];
    return { path, kind: rule.kind, role: rule.role ?? '' };
  });
}
