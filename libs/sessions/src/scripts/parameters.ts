import {
  BxError,
  type NewScriptParameter,
  type ScriptCell,
  type ScriptParameter,
} from '@bx/contract';
import { ARGUMENTS, hasType, typeOf, withoutCase } from './arguments.js';
import { type Literal, literalsIn } from './literals.js';

/** Puts each parameter in the place of the literal that it stands for. */
export function parameterize(
  original: ScriptCell[],
  wanted: NewScriptParameter[],
): { cells: ScriptCell[]; parameters: ScriptParameter[] } {
  let cells = original;
  const parameters: ScriptParameter[] = [];
  for (const parameter of wanted) {
    const { name } = parameter;
    if (parameters.some((other) => withoutCase(other.name) === withoutCase(name))) {
      throw refusal(name, 'is given twice.');
    }
    const isRead = parameter.replaces === undefined && cells.some(({ code }) => reads(code, name));
    const places = cells.map((cell) => (isRead ? [] : placesOf(parameter, cell)));
    parameters.push(complete(parameter, isRead ? undefined : onlyValue(parameter, places.flat())));
    cells = cells.map((cell, index) => replaceAll(cell, places[index] ?? [], name));
  }
  return { cells, parameters };
}

function reads(code: string, name: string): boolean {
  const reading = String.raw`${ARGUMENTS}(\.|\[["']|\.get\(["'])${name}(?![\p{L}\p{N}_])`;
  return new RegExp(reading, 'u').test(code);
}

function placesOf({ name, replaces }: NewScriptParameter, cell: ScriptCell): Literal[] {
  return literalsIn(cell).filter((literal) =>
    replaces === undefined
      ? literal.name && withoutCase(literal.name) === withoutCase(name)
      : JSON.stringify(literal.value) === JSON.stringify(replaces),
  );
}

function onlyValue({ name, replaces }: NewScriptParameter, places: Literal[]): unknown {
  const values = [...new Set(places.map(({ value }) => JSON.stringify(value)))];
  if (values.length === 1) return places[0]?.value;
  if (values.length > 1) {
    throw refusal(
      name,
      `has several values in the code: ${values.join(', ')}. Choose one with "replaces".`,
    );
  }
  throw refusal(
    name,
    replaces === undefined
      ? `is not in the code as ${name}=VALUE or ${ARGUMENTS}["${name}"]. Give the literal that it "replaces".`
      : `replaces ${JSON.stringify(replaces)}, which is not in the code.`,
  );
}

function complete(parameter: NewScriptParameter, replaced: unknown): ScriptParameter {
  const { name, description, required } = parameter;
  const example = parameter.default ?? replaced;
  const type = parameter.type ?? (example === undefined ? undefined : typeOf(example));
  if (!type) throw refusal(name, 'needs a type or a default.');

  const fallback = parameter.default === undefined ? replaced : parameter.default;
  if (required || fallback === undefined) return { name, type, description };
  if (fallback !== null && !hasType(fallback, type)) {
    throw refusal(name, `is ${type}, but its default is ${typeOf(fallback)}.`);
  }
  return { name, type, description, default: fallback };
}

function replaceAll(cell: ScriptCell, places: Literal[], name: string): ScriptCell {
  const code = places.reduceRight(
    (text, { start, end }) => `${text.slice(0, start)}${ARGUMENTS}["${name}"]${text.slice(end)}`,
    cell.code,
  );
  return { ...cell, code };
}

function refusal(name: string, problem: string): BxError {
  return new BxError('invalid_request', `The parameter "${name}" ${problem}`);
}
