import type { FlowsConfig, FlowSource } from '@bx/config';
import { didYouMean } from '@bx/contract';
import { matchesAny, matchesPattern } from '../patterns.js';
import {
  type DeclaredField,
  declaredLeaves,
  type FlowOperation,
  isDeclaredIn,
  resultLeaves,
} from './declared-fields.js';
import { sourceNames } from './operation-flows.js';

/** Callers supply these tools with each run, so no catalog has them. */
const SUPPLIED = 'app.';

/** Names under `flows` that match nothing in the catalog, as sentences. */
export function findIdleFlows(config: FlowsConfig, catalog: FlowOperation[]): string[] {
  const names = catalog.map(({ name }) => name);
  return [
    ...config.untrusted.flatMap((source) => idleInSource('untrusted', source, catalog)),
    ...config.trusted.flatMap((source) => idleInSource('trusted', source, catalog)),
    ...(['destinations', 'links'] as const).flatMap((setting) =>
      [...config[setting]].flatMap(([pattern, args]) => {
        const named = catalog.filter(({ name }) => matchesPattern(pattern, name));
        const declared = named.map(({ parameters }) => declaredLeaves(parameters));
        return [
          ...idlePatterns(setting, [pattern], names),
          ...idleNames(args, declared, `under ${setting} is no argument of ${pattern}`),
        ];
      }),
    ),
    ...config.confidential.flatMap(({ operations, notTo }) => [
      ...idlePatterns('confidential', operations, catalog.flatMap(sourceNames)),
      ...idlePatterns('notTo', notTo, names),
    ]),
  ];
}

function idleInSource(setting: string, source: FlowSource, catalog: FlowOperation[]): string[] {
  const { operations, fields = [] } = source;
  const names = catalog.map(({ name }) => name);
  const named = catalog.filter(({ name }) => matchesAny(operations, name));
  const queries = fields.length > 0 ? named.filter(({ offers }) => offers) : [];
  const problem = `under ${setting} is no field of ${operations.join(', ')}`;
  return [
    ...idlePatterns(setting, operations, names),
    ...idleNames(fields, named.filter(mayHaveFields).map(resultLeaves), problem),
    ...queries.map(
      ({ name }) => `fields under ${setting} do not apply to ${name}, whose columns code names.`,
    ),
  ];
}

function mayHaveFields({ returns }: FlowOperation): boolean {
  return !/^(None|str|File)$/.test(returns.type ?? '');
}

function idlePatterns(setting: string, patterns: string[], names: string[]): string[] {
  return patterns
    .filter((pattern) => !pattern.startsWith(SUPPLIED))
    .filter((pattern) => !names.some((name) => matchesPattern(pattern, name)))
    .map(
      (pattern) => `${pattern} under ${setting} matches no operation.${didYouMean(pattern, names)}`,
    );
}

/** Nothing can be said where none of the operations has a schema. */
function idleNames(names: string[], schemas: DeclaredField[][], problem: string): string[] {
  const declared = schemas.flat();
  if (declared.length === 0) return [];
  const known = new Set(declared.flatMap(({ path }) => path));
  return names
    .filter((name) => !isDeclaredIn(declared, name))
    .map((name) => `${name} ${problem}.${didYouMean(name, known)}`);
}
