import type { OpenApiDocument, Schema } from './document.js';

const MAX_DEPTH = 8;
const MAX_SHOWN_CHOICES = 24;

const SCALARS = ['number', 'integer', 'string'];
const DECIMAL_FORMAT = /^((big)?decimal(128)?|money|currency-amount)$/i;
const NUMBER_FORMAT = /^(u?int(8|16|32|64)|integer|long|double|float|number)$/;
const PYDANTIC_DECIMAL = '^(?!^[-+.]*$)[+-]?0*';
const IDENTIFIER = /(^|_)(id|key|code|no|number|zip|phone)$|(I[dD]|Key|Code|No|Number)$/;

const PYTHON_TYPES: Record<string, string> = {
  string: 'str',
  integer: 'int',
  number: 'float',
  boolean: 'bool',
  object: 'dict',
  null: 'None',
};

/** A schema with its reference followed and its parts merged. */
export interface Shape extends Schema {
  /** Its own, and those of all its parts and choices. */
  properties: Record<string, Schema>;
  required: string[];
  /** From `oneOf` or `anyOf`. */
  choices: Shape[];
}

const ANYTHING: Shape = { properties: {}, required: [], choices: [] };
const shapes = new WeakMap<Schema, Shape>();

export function flatten(document: OpenApiDocument, schema: Schema | undefined, depth = 0): Shape {
  if (typeof schema !== 'object' || !schema || depth > MAX_DEPTH) return ANYTHING;
  const known = shapes.get(schema);
  if (known) return known;

  const resolved = document.resolve(schema);
  const shape = shapes.get(resolved) ?? merge(document, resolved, depth);
  // Amazon's documents declare a decimal by the name of its type.
  if (/\/(Big)?Decimal$/.test(schema.$ref ?? '')) shape.format ??= 'decimal';
  shapes.set(schema, shape).set(resolved, shape);
  return shape;
}

/** For a field deep in a schema, where a broken reference should not cost the whole operation. */
export function flattenOrAny(document: OpenApiDocument, schema: Schema | undefined): Shape {
  try {
    return flatten(document, schema);
  } catch {
    return ANYTHING;
  }
}

function merge(document: OpenApiDocument, schema: Schema, depth: number): Shape {
  const { allOf, anyOf, oneOf, ...own } = schema;
  const flattenAll = (list: unknown): Shape[] =>
    (Array.isArray(list) ? (list as Schema[]) : []).map((one) => flatten(document, one, depth + 1));
  const parts = flattenAll(allOf);
  const choices = flattenAll(anyOf ?? oneOf);
  // "This or null" is how an optional value is written, and has all of that value's traits.
  const real = choices.filter(({ type }) => type !== 'null');
  const sources = [...(real.length === 1 ? real : []), ...parts, own];

  return {
    ...(Object.assign({}, ...sources) as Schema),
    properties: Object.assign(
      {},
      ...[...choices, ...sources].map(({ properties }) => properties),
    ) as Shape['properties'],
    required: sources.flatMap(({ required }) => (Array.isArray(required) ? required : [])),
    choices: choices.length > 0 ? choices : parts.flatMap((part) => part.choices),
  };
}

export function hasType({ type, items }: Schema, wanted: string): boolean {
  return [type ?? (items && 'array')].flat().includes(wanted);
}

/** What a list holds, however many lists deep; for anything else, the shape itself. */
export function elementOf(document: OpenApiDocument, shape: Shape): Shape {
  let element = shape;
  for (let depth = 0; depth < MAX_DEPTH && hasType(element, 'array'); depth++) {
    element = flattenOrAny(document, element.items);
  }
  return element;
}

/** SAP's is a number or a text, of which one has the format. Pydantic's has only a pattern. */
export function isDecimal(shape: Shape): boolean {
  const isOwn = ({ format = '', pattern, ...rest }: Shape): boolean =>
    DECIMAL_FORMAT.test(format) ||
    !!rest['x-is-money'] ||
    String(pattern).startsWith(PYDANTIC_DECIMAL);
  return isOwn(shape) || (isOnly(shape, ['number', 'string']) && alternativesOf(shape).some(isOwn));
}

/** A number, whether it travels as one or as text. */
export function isNumeric(shape: Shape): boolean {
  return isOnly(shape, ['number', 'integer']) || isFormattedNumber(shape);
}

/** A fraction that may travel as text, which only a decimal keeps. An id that may be either is not. */
export function isNumberOrText(shape: Shape, name: string): boolean {
  const isEither = isOnly(shape, SCALARS) && takes(shape, 'number') && takes(shape, 'string');
  return isEither && !IDENTIFIER.test(name);
}

export function isFormattedNumber(shape: Shape): boolean {
  const hasFormat = alternativesOf(shape).some(({ format = '' }) => NUMBER_FORMAT.test(format));
  return hasFormat && isOnly(shape, SCALARS);
}

export function takes(shape: Shape, type: string): boolean {
  return alternativesOf(shape).some((one) => hasType(one, type));
}

/** The shape, and its choices at any depth. */
function alternativesOf(shape: Shape): Shape[] {
  return [shape, ...shape.choices.flatMap(alternativesOf)];
}

function isOnly(shape: Shape, allowed: string[]): boolean {
  const types = alternativesOf(shape).flatMap(({ type }) => type ?? []);
  const real = types.filter((type) => type !== 'null');
  return real.length > 0 && real.every((type) => allowed.includes(type));
}

export function isBinary({ format, contentMediaType, contentEncoding, type }: Shape): boolean {
  return format === 'binary' || (!!contentMediaType && !contentEncoding && !type);
}

export function isNullable(shape: Shape): boolean {
  // Dropping a None that was meant to clear a field would be silent, so the API's word counts.
  if (shape.nullable) return true;
  if (shape.choices.length > 0) return shape.choices.some(isNullable);
  return shape.type ? hasType(shape, 'null') : (shape.enum?.includes(null) ?? true);
}

/** The type as a model writing Python should think of it. Only a form can carry a `File`. */
export function typeName(
  document: OpenApiDocument,
  shape: Shape,
  binary = 'str',
  depth = 0,
): string {
  if (depth > 3) return 'Any';
  if (isBinary(shape)) return binary;
  const values = shape.const === undefined ? shape.enum : [shape.const];
  if (Array.isArray(values) && values.length > 0 && values.length <= MAX_SHOWN_CHOICES) {
    const shown = hasType(shape, 'null') ? [...values, null] : values;
    return [...new Set(shown.map(literal))].join('|');
  }

  if (takes(shape, 'string') && (isDecimal(shape) || isFormattedNumber(shape))) {
    const isWhole = alternativesOf(shape).some(({ type, format }) =>
      /int|long/.test([type, format].join()),
    );
    const exact = isWhole && !takes(shape, 'number') && !isDecimal(shape) ? 'int' : 'Decimal';
    return takes(shape, 'null') ? `${exact}|None` : exact;
  }

  const inner = (one: Shape): string => typeName(document, one, binary, depth + 1);
  const own = (type: string): string => {
    if (type === 'array') return `list[${inner(flattenOrAny(document, shape.items))}]`;
    if (type !== 'null' && type !== 'integer' && isDecimal(shape)) return 'Decimal';
    if (type === 'string' && /^date(-time)?$/.test(shape.format ?? ''))
      return `${shape.format} str`;
    return PYTHON_TYPES[type] ?? 'Any';
  };
  const types = [shape.type ?? (shape.items ? 'array' : [])].flat();
  const names = shape.choices.length > 0 ? shape.choices.map(inner) : types.map(own);
  if (Object.keys(shape.properties).length === 0) return [...new Set(names)].join('|') || 'Any';
  return [...new Set(names.map((name) => (name === 'Any' ? 'dict' : name)))].join('|') || 'dict';
}

function literal(value: unknown): string {
  if (value === null) return 'None';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'object' ? 'Any' : JSON.stringify(value);
}
