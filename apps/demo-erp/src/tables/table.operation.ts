import { z } from 'zod';
import { exactNumber } from '../http/exact-number.js';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import type { Column, ColumnType } from './column-types.js';
import { filtersOf } from './filters.js';
import type { Table } from './table.js';

const VALUE_SCHEMAS: Record<ColumnType, z.ZodType> = {
  integer: z.int(),
  number: z.number(),
  date: z.iso.date(),
  // Not the date-time format, which demands a zone that most exports lack.
  datetime: z.string().describe('ISO 8601 date and time'),
  text: z.string(),
};

export function tableOperation(name: string, { columns, rowCount }: Table): Operation {
  const filters = filtersOf(columns);
  const filterFields = Object.fromEntries(filters.map((one) => [one.parameter, one.schema]));
  const allRows = Array.from({ length: rowCount }, (_, row) => row);

  return defineOperation({
    id: `list_${name}`,
    method: 'GET',
    path: `/tables/${name}`,
    summary: `List the ${name.replaceAll('_', ' ')} table (${rowCount} rows)`,
    description: 'Filter with Column=value, and Column_gte or Column_lte for numbers and dates.',
    query: z.object({ ...filterFields, ...pagingFields }),
    response: pageSchema(rowSchema(columns)),
    handle(_caller, { query }) {
      const bounds: Record<string, unknown> = query;
      let rows = allRows;
      for (const filter of filters) {
        const bound = bounds[filter.parameter];
        if (typeof bound === 'string') rows = rows.filter((row) => filter.accepts(row, bound));
      }

      const { results, total } = pageOf(rows, query);
      return { results: results.map((row) => recordAt(columns, row)), total };
    },
  });
}

function rowSchema(columns: Column[]): z.ZodObject {
  const fields = columns.map(({ name, type, values }) => {
    const schema = VALUE_SCHEMAS[type];
    return [name, values.includes(null) ? schema.nullable() : schema] as const;
  });
  return z.object(Object.fromEntries(fields));
}

function recordAt(columns: Column[], row: number): Record<string, unknown> {
  const fields = columns.map(({ name, type, values }) => {
    const value = values[row] ?? null;
    const isNumber = value !== null && (type === 'integer' || type === 'number');
    return [name, isNumber ? exactNumber(value) : value] as const;
  });
  // Unlike assignment, fromEntries makes an ordinary property of a column called __proto__.
  return Object.fromEntries(fields);
}
