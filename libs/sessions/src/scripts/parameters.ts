import {
  type BxError,
  type FieldIssue,
  invalidField,
  type NewScriptParameter,
  type ScriptCell,
  type ScriptParameter,
} from '@bx/contract';
import { ARGUMENTS, hasType, typeOf, withoutCase } from './arguments.js';
import { type Literal, literalsIn } from './literals.js';

export interface SourceCell extends ScriptCell {
  /** It came before the run, or failed in it, so the run may have changed the values that it set. */
  isLeadUp?: boolean;
}

/** Puts each parameter in the place of the literal that it stands for. */
export function parameterize(
  original: SourceCell[],
  wanted: NewScriptParameter[],
): { cells: ScriptCell[]; parameters: ScriptParameter[] } {
  let cells: ScriptCell[] = original.map(({ isLeadUp, ...cell }) => cell);
  const parameters: ScriptParameter[] = [];
  for (const parameter of wanted) {
    const { name } = parameter;
    if (parameters.some((other) => withoutCase(other.name) === withoutCase(name))) {
      throw refusal(name, 'given_twice', 'is given twice.');
    }
    const isRead = parameter.replaces === undefined && cells.some(({ code }) => reads(code, name));
    const found = cells.map((cell) => (isRead ? [] : placesOf(parameter, cell)));
    const places = withoutSuperseded(found, original);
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

/** Of each cell's places, those with a value that the run itself gave, or else that was given last. */
function withoutSuperseded(places: Literal[][], cells: SourceCell[]): Literal[][] {
  const own = places.filter((_, index) => !cells[index]?.isLeadUp).flat();
  const standing = own.length > 0 ? own : (places.findLast(({ length }) => length > 0) ?? []);
  const values = new Set(standing.map(({ value }) => JSON.stringify(value)));
  return places.map((inCell) => inCell.filter(({ value }) => values.has(JSON.stringify(value))));
}

function onlyValue({ name, replaces }: NewScriptParameter, places: Literal[]): unknown {
  const values = [...new Set(places.map(({ value }) => JSON.stringify(value)))];
  if (values.length === 1) return places[0]?.value;
  if (values.length > 1) {
    throw refusal(
      name,
      'several_values',
      `has several values in the code: ${values.join(', ')}. Choose one with "replaces".`,
    );
  }
  throw refusal(
    name,
    'not_in_code',
    replaces === undefined
      ? `is not in the code as ${name}=VALUE or ${ARGUMENTS}["${name}"]. Give the literal that it "replaces".`
      : `replaces ${JSON.stringify(replaces)}, which is not in the code.`,
  );
}

function complete(parameter: NewScriptParameter, replaced: unknown): ScriptParameter {
  const { name, description, required } = parameter;
  const example = parameter.default ?? replaced;
  const type = parameter.type ?? (example === undefined ? undefined : typeOf(example));
  if (!type) throw refusal(name, 'invalid', 'needs a type or a default.');

  const fallback = parameter.default === undefined ? replaced : parameter.default;
  if (required || fallback === undefined) return { name, type, description };
  if (fallback !== null && !hasType(fallback, type)) {
    throw refusal(name, 'invalid', `is ${type}, but its default is ${typeOf(fallback)}.`);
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

function refusal(name: string, code: FieldIssue['code'], problem: string): BxError {
  return invalidField(
    { field: 'parameters', code, value: name },
    `The parameter "${name}" ${problem}`,
  );
}
