import type { Column, Constant, Operand, RowFilter } from '@bx/plugin';
import { type Dialect, fullName } from './dialect.js';

/** The alias of the table that a filter is about. Each parent's is one deeper. */
export function aliasAt(depth: number): string {
  return `bx_row_${depth}`;
}

export function filterSql(dialect: Dialect, filter: RowFilter, depth = 0): string {
  if (filter === null || typeof filter === 'boolean') return String(filter).toUpperCase();
  const { spelling, tables } = dialect;
  const field = (name: string, at = depth): string => `${aliasAt(at)}.${spelling.name(name)}`;
  const constant = (value: Constant): string =>
    typeof value === 'string' ? spelling.exact(spelling.literal(value)) : `(${value})`;
  const compared = ({ name, type }: Column): string => {
    if (!type.endsWith('str')) return field(name);
    const text = spelling.text(field(name));
    return spelling.exact(type === 'date-time str' ? `REPLACE(${text}, ' ', 'T')` : text);
  };
  const operand = (one: Operand): string =>
    'column' in one ? compared(one.column) : constant(one.value);

  switch (filter.op) {
    case 'and':
    case 'or': {
      const parts = filter.parts.map((part) => filterSql(dialect, part, depth));
      return `(${parts.join(` ${filter.op.toUpperCase()} `)})`;
    }
    case 'not':
      return `(NOT ${filterSql(dialect, filter.part, depth)})`;
    case 'null':
      return `(${field(filter.column)} IS NULL)`;
    case 'in':
      return `(${compared(filter.column)} IN (${filter.values.map(constant).join(', ')}))`;
    case 'parent': {
      const parent = fullName(
        spelling,
        tables.find(({ name }) => name === filter.table)!,
      );
      const tests = [
        ...filter.pairs.map(([own, other]) => `${field(other, depth + 1)} = ${field(own)}`),
        filterSql(dialect, filter.rows, depth + 1),
      ];
      return `EXISTS (SELECT 1 FROM ${parent} AS ${aliasAt(depth + 1)} WHERE ${tests.join(' AND ')})`;
    }
    case 'startsWith':
    case 'endsWith': {
      const [text, part] = [operand(filter.left), operand(filter.right)];
      const end = filter.op === 'startsWith' ? 'LEFT' : 'RIGHT';
      return `(${end}(${text}, CHAR_LENGTH(${part})) = ${part})`;
    }
    case 'contains':
      return `(POSITION(${operand(filter.right)} IN ${operand(filter.left)}) > 0)`;
    default:
      return `(${operand(filter.left)} ${filter.op} ${operand(filter.right)})`;
  }
}
