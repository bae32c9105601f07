import { isJsonObject, isRawNumber, type Json, parseJson, scalarText } from '@bx/contract';
import type { OpenApiDocument, Schema } from './document.js';
import { flattenOrAny, isDecimal, isFormattedNumber, type Shape, takes } from './schema-shapes.js';

const DOUBLE_DIGITS = 15;
const MIDNIGHT = /^(\d{4}-\d\d-\d\d)[T ]00:00(:00(\.0+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** Writes a value as its schema wants it, at any depth, wherever that loses nothing. */
export function conform(document: OpenApiDocument, schema: Schema | undefined, value: Json): Json {
  if (!schema || value === null) return value;
  const shape = flattenOrAny(document, schema);
  if (Array.isArray(value)) return value.map((item) => conform(document, shape.items, item));
  if (!isJsonObject(value)) return conformScalar(shape, value);

  const { $file: file } = value;
  if (isJsonObject(file) && shape.contentEncoding === 'base64') return file.base64 ?? value;
  const field = (name: string): Schema | undefined =>
    Object.hasOwn(shape.properties, name) ? shape.properties[name] : undefined;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, conform(document, field(name), item)]),
  );
}

function conformScalar(shape: Shape, value: Json): Json {
  // pandas and JavaScript have no date without a time. The day is taken as written, in its own zone.
  if (typeof value === 'string')
    return shape.format === 'date' ? value.replace(MIDNIGHT, '$1') : value;
  if (typeof value !== 'number' && !isRawNumber(value)) return value;

  const digits = scalarText(value).replace(/E0$/, '');
  // pandas turns integers into floats at the slightest cause, and 7.0 is not a valid id.
  const whole = digits.replace(/^(-?\d{1,15})\.0+$/, '$1');
  const takesNumbers = takes(shape, 'number') || takes(shape, 'integer');
  const isFraction = takes(shape, 'number') || isDecimal(shape);
  if (takes(shape, 'string') && (isDecimal(shape) || isFormattedNumber(shape))) {
    // Where either will do, a system may round a long number as it parses it.
    const isLong = whole.replace(/\D/g, '').length > DOUBLE_DIGITS;
    if (!takesNumbers || isLong) return isFraction ? digits : whole;
  }
  if (takes(shape, 'integer')) return parseJson(whole);
  return takesNumbers ? parseJson(digits) : value;
}
