import { isNode } from '../written/column-uses.js';
import type { Grammar, QueryShape, Relation } from '../written/outputs.js';

export interface Name {
  name: string;
  span?: { start: number };
}

/** What is read of the parser's nodes, whatever their kind. */
interface Part {
  this?: unknown;
  name?: Name;
  table?: Name;
  alias?: Name;
  columns?: Name[];
  column_aliases?: Name[];
  value?: string;
  left?: unknown;
  right?: unknown;
  all?: boolean;
  distinct?: boolean;
  expressions?: unknown[];
  joins?: Join[];
  with?: { ctes: Part[] };
  from?: Part;
  group_by?: Part;
  order_by?: { expressions: Part[] };
}

interface Join {
  this: unknown;
  kind: string;
  using?: Name[];
}

type ValueOf = (name?: Name) => string;

/** `valueOf` gives a name as the query wrote it. */
export function grammarWith(valueOf: ValueOf): Grammar {
  return {
    columnIn(node) {
      const column = as(node, 'column');
      if (!column?.name) return undefined;
      return { name: valueOf(column.name), qualifier: valueOf(column.table) || undefined };
    },
    textIn: (node) => as(node, 'literal')?.value,
    positionIn: (node) => Number(as(node, 'literal')?.value) || undefined,
    subqueryIn: (node) => as(node, 'subquery')?.this,
    shapeOf: (query) => shapeOf(query, valueOf),
  };
}

function as(node: unknown, kind: string): Part | undefined {
  return isNode(node) && isNode(node[kind]) ? node[kind] : undefined;
}

function shapeOf(node: unknown, valueOf: ValueOf): QueryShape | undefined {
  const kind = ['select', 'union', 'intersect', 'except', 'subquery', 'paren'].find((one) =>
    as(node, one),
  );
  const query = kind && as(node, kind);
  if (!query) return undefined;
  const relation = ({ alias, name, this: inner, columns, column_aliases }: Part): Relation => ({
    alias: valueOf(alias),
    table: name ? valueOf(name) : undefined,
    query: inner,
    renames: (columns ?? column_aliases ?? []).map(valueOf),
  });
  const ctes = query.with?.ctes.map(relation);
  const sorts = query.order_by?.expressions.map((one) => one.this);
  if (query.this) return { ctes, sorts, branches: [query.this] };
  if (kind !== 'select') {
    const isDistinct = !query.all || kind !== 'union';
    return { ctes, sorts, branches: [query.left, query.right], isDistinct };
  }

  const listed = (query.from?.expressions ?? []).map((one) => ({ this: one, kind: '' }));
  const joins = [...listed, ...(query.joins ?? [])].flatMap(withNested);
  return {
    ctes,
    sorts,
    targets: query.expressions?.map((one) => {
      const [named, star] = [as(one, 'alias'), as(one, 'star')];
      return {
        value: named?.this ?? one,
        alias: valueOf(named?.alias),
        star: star && { of: valueOf(star.table) },
      };
    }),
    from: joins.flatMap(({ this: source }) => {
      const part = as(source, 'table') ?? as(source, 'subquery') ?? as(source, 'alias');
      return part ? { ...relation(part), node: source } : [];
    }),
    using: joins.flatMap(({ using = [] }) => using).map(valueOf),
    isNatural: joins.some((join) => join.kind.startsWith('Natural')),
    isDistinct: query.distinct,
    groups: query.group_by?.expressions,
  };
}

function withNested(join: Join): Join[] {
  const nested = as(join.this, 'joined_table');
  if (!nested) return [join];
  return [{ ...join, this: nested.left }, ...(nested.joins ?? [])].flatMap(withNested);
}
