import { matchesGlob } from 'node:path';
import type { CatalogSettings, OperationOverride } from '@bx/config';
import { BxError, didYouMean } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { withKeys } from './field-order.js';
import { splitName } from './split-name.js';

/**
 * Renames, hides, describes and reclassifies a connector's operations as its config says. A setting
 * that names nothing is an error, since a mistyped `hide` would otherwise leave an operation open.
 */
export function applyOverrides<T extends { operation: Operation }>(
  connector: string,
  entries: T[],
  settings: CatalogSettings,
  /** Also those that could not be imported, which config may still name. */
  declared = entries.map(ownName),
): T[] {
  checkNames(declared, settings);
  const { glossary, description } = settings;
  const ofConnector = {
    ...(glossary.size > 0 && { glossary: Object.fromEntries(glossary) }),
    ...(description && { connectorDescription: description }),
  };

  const shown = entries
    .filter((entry) => !isHidden(ownName(entry), settings))
    .map((entry) => {
      const override = settings.operations.get(ownName(entry)) ?? {};
      const operation = overridden(connector, entry.operation, override);
      return { ...entry, operation: { ...operation, ...ofConnector } };
    });
  for (const [name, rivals] of Map.groupBy(shown, ownName)) {
    if (rivals.length > 1) throw invalid(`operations: two would be named ${name}`);
  }
  checkInverses(
    shown.map(({ operation }) => operation),
    settings,
  );
  const keyed = withKeys(shown.map(({ operation }) => operation));
  return shown.map((entry, place) => ({ ...entry, operation: keyed[place]! }));
}

export function isHidden(name: string, { operations, hide }: CatalogSettings): boolean {
  return operations.get(name)?.hide ?? hide.some((pattern) => matchesGlob(name, pattern));
}

function ownName({ operation }: { operation: Operation }): string {
  return splitName(operation)[1];
}

function checkNames(names: string[], { operations, hide }: CatalogSettings): void {
  for (const name of operations.keys()) {
    if (names.includes(name)) continue;
    throw invalid(`operations.${name}: there is no such operation.${didYouMean(name, names)}`);
  }
  for (const pattern of hide) {
    if (names.some((name) => matchesGlob(name, pattern))) continue;
    throw invalid(`hide: ${pattern} matches no operation.${didYouMean(pattern, names)}`);
  }
}

/** A mistyped name would otherwise come to light only when somebody needs the undo. */
function checkInverses(operations: Operation[], { undo }: CatalogSettings): void {
  const writes = new Map(
    operations.filter(({ effect }) => effect === 'write').map((one) => [splitName(one)[1], one]),
  );
  for (const [name, inverse] of undo) {
    const unknown = [name, inverse?.operation ?? name].find((one) => !writes.has(one));
    if (unknown) {
      const advice = didYouMean(unknown, [...writes.keys()]);
      throw invalid(`undo.${name}: there is no write named ${unknown}.${advice}`);
    }
  }
}

function overridden(
  connector: string,
  operation: Operation,
  { name, summary, description, effect, decimals }: OperationOverride,
): Operation {
  return {
    ...operation,
    ...(name && { name: `${connector}.${name}` }),
    ...(summary && { summary }),
    ...(description && { description }),
    ...(effect && { effect }),
    ...(decimals && { returns: withDecimals(operation.returns, decimals) }),
  };
}

function withDecimals(returns: Operation['returns'], paths: string[]): Operation['returns'] {
  return {
    ...returns,
    fields: returns.fields.map((field) =>
      paths.includes(field.name) ? { ...field, type: 'Decimal' } : field,
    ),
    decimals: [...new Set([...(returns.decimals ?? []), ...paths])],
  };
}

function invalid(message: string): BxError {
  return new BxError('invalid_config', message);
}
