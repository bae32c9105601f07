import type { ScriptCell, ScriptParameter, ScriptSummary } from '@bx/api';
import { type Operation, splitName } from '@bx/catalog';
import { withoutCase } from './arguments.js';

export const SCRIPT_PREFIX = 'scripts.';

const DOTTED_PAIR = /(?<![\p{L}\p{N}_])([\p{L}\p{N}_]+)(?=\.([\p{L}\p{N}_]+))/gu;
const MAX_SUMMARY_CHARS = 200;
const PYTHON_TYPES: Record<ScriptParameter['type'], string> = {
  string: 'str',
  integer: 'int',
  number: 'float',
  boolean: 'bool',
  array: 'list',
  object: 'dict',
};

/** A script as the catalog shows it. */
export function toOperation(script: ScriptSummary, effect: Operation['effect']): Operation {
  const { name, version, description, parameters } = script;
  const summary = [...description.replace(/\s+/g, ' ')].slice(0, MAX_SUMMARY_CHARS).join('');
  return {
    name: SCRIPT_PREFIX + name.toLowerCase().replaceAll('-', '_'),
    summary,
    description: `A saved script (version ${version}). It returns its last value, or else what it printed.`,
    effect,
    parameters: parameters.map((parameter) => ({
      name: parameter.name,
      type: PYTHON_TYPES[parameter.type],
      required: parameter.default === undefined,
      description: parameter.description,
    })),
    returns: { list: false, fields: [] },
  };
}

/** The operations that code names as `erp.get_orders`, `erp.getOrders` or `tools.getOrders`. */
export function operationsNamedIn(cells: ScriptCell[], known: Operation[]): string[] {
  const pairs = cells.flatMap(({ code }) => [...code.matchAll(DOTTED_PAIR)]);
  const named = new Set(pairs.map(([, owner, member]) => withoutCase(`${owner}.${member}`)));
  return known
    .filter((operation) =>
      [operation.name, `tools.${splitName(operation)[1]}`].some((name) =>
        named.has(withoutCase(name)),
      ),
    )
    .map(({ name }) => name);
}
