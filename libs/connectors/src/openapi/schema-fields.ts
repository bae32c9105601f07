import type { Field, Operation } from '@bx/plugin';
import type { OpenApiDocument } from './document.js';
import {
  elementOf,
  flattenOrAny,
  isDecimal,
  isNumberOrText,
  isNumeric,
  takes,
  type Shape,
  typeName,
} from './schema-shapes.js';

// Schemas may be recursive, so both walks go level by level until their allowance is spent.
const MAX_NESTED_FIELDS = 250;
const MAX_FIELD_DEPTH = 4;
const MAX_PATHS = 1000;
const MAX_WALKED_PATHS = 4000;
const MAX_PATH_DEPTH = 8;

type Direction = 'request' | 'response';
type Result = Omit<Operation['returns'], 'list'>;

interface Member {
  name: string;
  type: string;
  shape: Shape;
  /** The record within it, or within its list. */
  element: Shape;
}

const members = new WeakMap<Shape, Member[]>();
const results = new WeakMap<Shape, Result>();

/** What the catalog says of a result, or of one row. Operations that return the same share it. */
export function describeResult(document: OpenApiDocument, record: Shape): Result {
  let result = results.get(record);
  if (!result) {
    const fields = fieldsOf(document, record, 'response');
    const type = typeName(document, record);
    const isPlain = type === 'Any' || (type === 'dict' && fields.length > 0);
    result = { fields, ...(!isPlain && { type }), ...pathsOf(document, record) };
    results.set(record, result);
  }
  return result;
}

/** A response that is declared as a record may turn out to be a page, of which code gets the rows. */
export function withNumbersOf(result: Result, row: Result): Result {
  const own = (paths: string[] = []): string[] =>
    paths.filter((path) => !result.paths?.includes(path));
  return {
    ...result,
    decimals: [...(result.decimals ?? []), ...own(row.decimals)],
    numerals: [...(result.numerals ?? []), ...own(row.numerals)],
  };
}

/** A record's fields, with those of the records within it. One that contains itself stops there. */
export function fieldsOf(document: OpenApiDocument, shape: Shape, direction: Direction): Field[] {
  const top: Pick<Field, 'fields'> = {};
  const queue = [{ holder: top, record: elementOf(document, shape), outer: [] as Shape[] }];
  let allowance = MAX_NESTED_FIELDS;

  for (const { holder, record, outer } of queue) {
    const own = membersOf(document, record).filter(
      ({ shape }) => !(direction === 'request' ? shape.readOnly : shape.writeOnly),
    );
    if (own.length === 0 || (holder !== top && own.length > allowance)) continue;
    allowance -= own.length;

    const within = [...outer, record];
    holder.fields = own.map(({ name, type, element }) => {
      const isRequired = direction === 'request' && record.required.includes(name);
      const field: Field = { name, type, ...(isRequired && { required: true }) };
      if (within.length < MAX_FIELD_DEPTH && !within.includes(element)) {
        queue.push({ holder: field, record: element, outer: within });
      }
      return field;
    });
  }
  return top.fields ?? [];
}

function pathsOf(
  document: OpenApiDocument,
  shape: Shape,
): Pick<Result, 'paths' | 'decimals' | 'numerals'> {
  const paths: string[] = [];
  const whole = elementOf(document, shape);
  const decimals: string[] = isDecimal(whole) ? [''] : [];
  const numerals: string[] = isNumeric(whole) ? [''] : [];
  const queue = [{ prefix: '', record: whole, depth: 1 }];

  for (const { prefix, record, depth } of queue) {
    if (paths.length > MAX_WALKED_PATHS) break;
    for (const { name, element } of membersOf(document, record)) {
      const path = prefix + name;
      paths.push(path);
      if (isDecimal(element) || isNumberOrText(element, name)) decimals.push(path);
      else if (isNumeric(element)) numerals.push(path);
      if (depth < MAX_PATH_DEPTH)
        queue.push({ prefix: `${path}.`, record: element, depth: depth + 1 });
    }
  }
  return { paths: paths.slice(0, MAX_PATHS), decimals, numerals };
}

function membersOf(document: OpenApiDocument, record: Shape): Member[] {
  let own = members.get(record);
  if (!own) {
    own = Object.entries(record.properties).map(([name, schema]) => {
      const shape = flattenOrAny(document, schema);
      const decimal = takes(shape, 'null') ? 'Decimal|None' : 'Decimal';
      const type = isNumberOrText(shape, name) ? decimal : typeName(document, shape);
      return { name, shape, type, element: elementOf(document, shape) };
    });
    members.set(record, own);
  }
  return own;
}
