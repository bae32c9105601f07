import type { MaskKind } from '@bx/config';
import { matchesAny, matchesPattern } from './patterns.js';
import { LISTS, type Operation, type Rights, rulesOver } from './rights.js';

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
  const roles = rights.rolesFor(operation);
  const rules = roles.flatMap((role) =>
    rulesOver(role, operation.name).map(({ where }) => ({ role: role.name, rule: where })),
  );
  return {
    access: accessTo(rights, operation),
    reasons: reasonsFor(rights, operation),
    masks: masksOn(rights, operation),
    textMasks: Object.entries(rights.masks.text).map(([pattern, kind]) => {
      const role = rights.roles.find(({ maskText }) =>
        Object.entries(maskText).some((entry) => entry[0] === pattern && entry[1] === kind),
      );
      return { pattern, kind, role: role?.name ?? '' };
    }),
    rows: rights.rowScope(operation).isChecked ? rules : [],
    unmaskable: rights.mayUse(operation) && rights.mayReceive(operation, 'file'),
  };
}

/** Every field that an operation is known to return. */
export function declaredPaths({ returns }: Operation): string[] {
  return returns?.paths ?? returns?.fields?.map(({ name }) => name) ?? [];
}

function accessTo(rights: Rights, operation: Operation): AccessExplanation['access'] {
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
