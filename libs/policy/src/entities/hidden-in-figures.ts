import { type JsonObject, scalarText } from '@bx/contract';
import { connectorOf, declaredPaths, type Operation } from '../operation.js';
import type { Rights } from '../rights.js';

/** The masked fields among all that an operation's connector declares. */
export function maskedIn({ masks, catalog }: Rights, { name }: Operation): string[] {
  const own = catalog.filter((one) => connectorOf(one.name) === connectorOf(name));
  return [...new Set(own.flatMap(declaredPaths))].filter((path) => masks.ruleOver([path]));
}

/**
 * A figure that the system worked out for someone else cannot be masked or filtered afterwards. This
 * is what a viewer's own rights would hide of what went into it. `args` are absent if unknown.
 */
export function hiddenInFigures(
  rights: Rights,
  operation: Operation,
  args?: JsonObject,
): { hasRows: boolean; hasValues: boolean; fields: string[] } {
  const { name, entity, returns } = operation;
  const apply = scalarText(args?.apply ?? '');
  const isBare = entity?.does === 'routine' && !entity.type && returns?.type !== 'None';
  const isUnknown = !args && !!returns?.list;
  const counts = /count\s*=/.test(scalarText(args?.expand ?? ''));
  if (!apply && !isBare && !isUnknown && !counts)
    return { hasRows: false, hasValues: false, fields: [] };

  const named = apply.match(/[\p{L}\p{N}_]+(\s*\/\s*[\p{L}\p{N}_]+)*/gu) ?? [];
  const fields =
    isBare || isUnknown
      ? maskedIn(rights, operation)
      : named.filter((path) => rights.masks.ruleOver(path.split(/\s*\/\s*/)));
  const isRuled = (read: Operation): boolean =>
    connectorOf(read.name) === connectorOf(name) &&
    rights.roles.some((role) => rights.rows.coverageOf(role, read).own.length > 0);
  return {
    hasRows: rights.hasRowRules && rights.catalog.some(isRuled),
    hasValues: fields.length > 0,
    fields,
  };
}
