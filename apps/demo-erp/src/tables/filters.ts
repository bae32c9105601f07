import { z } from 'zod';
import { pagingFields } from '../http/paging.js';
import type { Column, ColumnType } from './column-types.js';
import { YEAR_FIRST } from './date-notations.js';
import { DECIMAL_POINT } from './number-notations.js';
import { COMPARISONS } from './ordering.js';

export interface Filter {
  parameter: string;
  schema: z.ZodType;
  accepts(row: number, bound: string): boolean;
}

const isNumber = (text: string) => DECIMAL_POINT.read(text) === text;
const isDate = (text: string) => YEAR_FIRST.read(text) === text;

// Bounds stay text, like the values they meet; `meta` gives clients the type to send.
const bound = z.string('Expected one value');
const BOUNDS: Record<ColumnType, z.ZodType> = {
  integer: bound.refine(isNumber, 'Expected a number').meta({ type: 'integer' }),
  number: bound.refine(isNumber, 'Expected a number').meta({ type: 'number' }),
  date: bound.refine(isDate, 'Expected YYYY-MM-DD').meta({ format: 'date' }),
  datetime: bound.refine(isDate, 'Expected YYYY-MM-DD or YYYY-MM-DDThh:mm:ss'),
  text: bound.min(1),
};

const RELATIONS = {
  eq: (order: number) => order === 0,
  gte: (order: number) => order >= 0,
  lte: (order: number) => order <= 0,
};

export function filtersOf(columns: Column[]): Filter[] {
  const ranges = columns
    .filter(({ type }) => type !== 'text')
    .flatMap((column) => [
      filter(`${column.name}_gte`, column, 'gte'),
      filter(`${column.name}_lte`, column, 'lte'),
    ]);

  const taken = new Set([
    ...Object.keys(pagingFields),
    ...ranges.map(({ parameter }) => parameter),
    '__proto__',
  ]);
  const names = new Set(columns.map(({ name }) => name));

  const equalities = columns.map((column) => {
    if (!taken.has(column.name)) return filter(column.name, column, 'eq');

    let parameter = `${column.name}_eq`;
    while (names.has(parameter)) parameter += '_eq';
    const renamed = filter(parameter, column, 'eq');
    return { ...renamed, schema: renamed.schema.describe(`Equals the column "${column.name}"`) };
  });

  return [...equalities, ...ranges];
}

function filter(parameter: string, column: Column, relation: keyof typeof RELATIONS): Filter {
  const compare = COMPARISONS[column.type];
  const holds = RELATIONS[relation];

  return {
    parameter,
    schema: BOUNDS[column.type].optional(),
    accepts(row, limit) {
      const value = column.values[row];
      return typeof value === 'string' && holds(compare(value, limit));
    },
  };
}
