import {
  isJsonObject,
  isRawNumber,
  type Json,
  parseJson,
  type ScriptParameter,
} from '@bx/contract';

/** What has been typed, by parameter. One that was not touched keeps its default. */
export type Typed = ReadonlyMap<string, string>;

const isNumber = (value: Json): boolean => typeof value === 'number' || isRawNumber(value);

const FITS: Record<Exclude<ScriptParameter['type'], 'string'>, (value: Json) => boolean> = {
  integer: (value) => isNumber(value) && /^-?\d+$/.test(JSON.stringify(value)),
  number: isNumber,
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: isJsonObject,
};

export function textOfDefault({ type, default: value }: ScriptParameter): string {
  if (value === undefined || value === null) return '';
  return type === 'string' && typeof value === 'string' ? value : JSON.stringify(value);
}

/** Numbers keep every digit that was typed. `wrong` names the parameters that have no good value. */
export function readArguments(
  parameters: ScriptParameter[],
  typed: Typed,
): { values: Record<string, Json>; wrong: string[] } {
  const values = new Map<string, Json>();
  const wrong: string[] = [];
  for (const parameter of parameters) {
    const shown = textOfDefault(parameter);
    const text = typed.get(parameter.name) ?? shown;
    if (text === shown && parameter.default !== undefined) continue;
    const value = read(text, parameter);
    if (value === undefined) wrong.push(parameter.name);
    else values.set(parameter.name, value);
  }
  return { values: Object.fromEntries(values), wrong };
}

function read(text: string, { type, default: fallback }: ScriptParameter): Json | undefined {
  if (type === 'string') return text || fallback !== undefined ? text : undefined;
  try {
    const value = parseJson(text);
    return FITS[type](value) ? value : undefined;
  } catch {
    return undefined;
  }
}
