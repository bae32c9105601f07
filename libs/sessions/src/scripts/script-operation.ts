import type { ScriptParameter, ScriptSummary } from '@bx/contract';
import type { Operation } from '@bx/plugin';

export const SCRIPT_PREFIX = 'scripts.';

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
  const { version, description, parameters, operations } = script;
  const summary = [...description.replace(/\s+/g, ' ')].slice(0, MAX_SUMMARY_CHARS).join('');
  return {
    name: callNameOf(script),
    summary,
    description: `A saved script (version ${version}), which can call ${operations.join(', ') || 'nothing'}. It returns its last value, or else what it printed.`,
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

export function callNameOf({ name }: Pick<ScriptSummary, 'name'>): string {
  return SCRIPT_PREFIX + name.toLowerCase().replaceAll('-', '_');
}
