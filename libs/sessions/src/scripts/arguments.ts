import {
  BxError,
  didYouMean,
  isJsonObject,
  isRawNumber,
  type Json,
  MAX_CODE_CHARS,
  type Script,
  type ScriptCell,
  type ScriptParameter,
} from '@bx/contract';
import type { runs } from '@bx/journal';

/** The variable from which a script's code reads its parameters, in any language. */
export const ARGUMENTS = 'bx_args';

type Arguments = Record<string, unknown>;

/** What a run of the script is asked to do. Wrong arguments are refused with `code`. */
export function runOfScript(script: Script, given: Arguments, code: string): runs.Assignment {
  const { name, version, agent, operations: scriptOperations } = script;
  const { bound, defaulted } = bindArguments(script, given, code);
  return {
    agent,
    scriptOperations,
    goal: `Run the script ${name}, version ${version}.`,
    terms: { script: { name, version, arguments: bound }, defaulted },
  };
}

/** Checks arguments against a script's parameters, and fills in the defaults. */
function bindArguments(
  script: Script,
  given: Arguments,
  code: string,
): { bound: Arguments; defaulted: string[] } {
  const names = script.parameters.map(({ name }) => name);
  const refuse = (problem: string): BxError =>
    new BxError(code, `The script "${script.name}" ${problem}`);

  const values = new Map<string, unknown>();
  for (const [spelled, value] of Object.entries(given)) {
    const name = names.includes(spelled)
      ? spelled
      : names.find((one) => withoutCase(one) === withoutCase(spelled));
    if (!name) {
      const advice = didYouMean(spelled, names) || ` It takes: ${names.join(', ') || 'none'}.`;
      throw refuse(`has no parameter "${spelled.slice(0, 100)}".${advice}`);
    }
    values.set(name, value);
  }

  const bound = script.parameters.map(({ name, type, default: fallback }) => {
    const value = values.get(name) ?? fallback;
    if (value === undefined) throw refuse(`needs "${name}" (${type}).`);
    if (value !== null && !hasType(value, type)) {
      throw refuse(`takes "${name}" as ${type}, not ${typeOf(value)}.`);
    }
    return [name, value] as const;
  });
  if (JSON.stringify(bound).length > MAX_CODE_CHARS) {
    const message = `A script's arguments are over the limit of ${MAX_CODE_CHARS} characters.`;
    throw new BxError('too_large', message);
  }
  const defaulted = names.filter((name) => (values.get(name) ?? null) === null);
  return { bound: Object.fromEntries(bound), defaulted };
}

/** A script's cells, ready to run. Arguments enter as literals, so they can never become code. */
export function cellsWith({ cells }: Pick<Script, 'cells'>, args: Arguments): ScriptCell[] {
  return cells.map((cell) => {
    const { language, code } = cell;
    if (!code.includes(ARGUMENTS)) return cell;
    const opening =
      language === 'python'
        ? `${ARGUMENTS} = ${toLiteral(args as Json, language)}`
        : `var ${ARGUMENTS} = ${toLiteral(args as Json, language)};`;
    return { ...cell, code: `${opening}\n${code}` };
  });
}

export function typeOf(value: unknown): ScriptParameter['type'] {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number' || isRawNumber(value)) {
    return /^-?\d+$/.test(JSON.stringify(value)) ? 'integer' : 'number';
  }
  return Array.isArray(value) ? 'array' : 'object';
}

export function hasType(value: unknown, type: ScriptParameter['type']): boolean {
  return typeOf(value) === type || (type === 'number' && typeOf(value) === 'integer');
}

const PYTHON_WORDS: Record<string, string> = { null: 'None', true: 'True', false: 'False' };

function toLiteral(value: Json, language: ScriptCell['language']): string {
  const isPython = language === 'python';
  if (Array.isArray(value)) return `[${value.map((item) => toLiteral(item, language)).join(', ')}]`;
  if (isJsonObject(value)) {
    const entries = Object.entries(value).map(([key, item]) => {
      // Unless it is computed, this key sets a JavaScript object's prototype.
      const name = !isPython && key === '__proto__' ? '["__proto__"]' : JSON.stringify(key);
      return `${name}: ${toLiteral(item, language)}`;
    });
    return `{${entries.join(', ')}}`;
  }
  const json = JSON.stringify(value);
  if (isPython) return PYTHON_WORDS[json] ?? json;
  return /^-?\d+$/.test(json) && !Number.isSafeInteger(Number(json)) ? `${json}n` : json;
}

/** JavaScript writes `min_total` as `minTotal`. */
export function withoutCase(name: string): string {
  return name.toLowerCase().replaceAll('_', '');
}
