import type * as Pg from 'libpg-query';
import { isNode } from '../written/column-uses.js';
import type { Grammar, QueryShape, Relation } from '../written/outputs.js';

export const grammar: Grammar = {
  columnIn(node) {
    const [name, qualifier] = namesIn(as<Pg.ColumnRef>(node, 'ColumnRef')?.fields).reverse();
    return name ? { name, qualifier } : undefined;
  },
  textIn: (node) => as<Pg.A_Const>(node, 'A_Const')?.sval?.sval,
  positionIn: (node) => as<Pg.A_Const>(node, 'A_Const')?.ival?.ival,
  subqueryIn(node) {
    const link = as<Pg.SubLink>(node, 'SubLink');
    return link?.subLinkType === 'EXPR_SUBLINK' ? link.subselect : undefined;
  },
  shapeOf(query) {
    // The branches of a UNION come without the key that says what they are.
    const isBranch = isNode(query) && 'limitOption' in query;
    const select = isBranch ? (query as Pg.SelectStmt) : as<Pg.SelectStmt>(query, 'SelectStmt');
    return select && shapeOf(select);
  },
};

export function as<T>(node: unknown, kind: string): T | undefined {
  return isNode(node) ? (node[kind] as T | undefined) : undefined;
}

/** A star has no name. */
export function namesIn(nodes: Pg.Node[] = []): string[] {
  return nodes.map((node) => as<Pg.String>(node, 'String')?.sval ?? '');
}

function shapeOf(select: Pg.SelectStmt): QueryShape {
  const { withClause, larg, rarg, distinctClause, groupClause = [], sortClause = [] } = select;
  const ctes = withClause?.ctes?.map((node): Relation => {
    const cte = as<Pg.CommonTableExpr>(node, 'CommonTableExpr');
    return { alias: cte?.ctename, query: cte?.ctequery, renames: namesIn(cte?.aliascolnames) };
  });
  const sorts = sortClause.map((node) => as<Pg.SortBy>(node, 'SortBy')?.node);
  if (larg)
    return {
      ctes,
      sorts,
      branches: [larg, rarg],
      isDistinct: !select.all || select.op !== 'SETOP_UNION',
    };

  const sources = (select.fromClause ?? []).flatMap(withJoined);
  const joins = sources.flatMap((node) => as<Pg.JoinExpr>(node, 'JoinExpr') ?? []);
  return {
    ctes,
    sorts,
    targets: select.targetList?.map((node) => {
      const { val: value, name: alias } = as<Pg.ResTarget>(node, 'ResTarget') ?? {};
      const [name, of] = namesIn(as<Pg.ColumnRef>(value, 'ColumnRef')?.fields).reverse();
      return { value, alias, star: name === '' ? { of } : undefined };
    }),
    from: sources.flatMap(relationIn),
    using: joins.flatMap(({ usingClause }) => namesIn(usingClause)),
    isNatural: joins.some(({ isNatural }) => isNatural),
    isDistinct: distinctClause?.every((node) => Object.keys(node).length === 0),
    groups: [...groupClause, ...(distinctClause ?? [])],
  };
}

function withJoined(node: unknown): unknown[] {
  const join = as<Pg.JoinExpr>(node, 'JoinExpr');
  return join ? [node, ...withJoined(join.larg), ...withJoined(join.rarg)] : [node];
}

function relationIn(node: unknown): Relation[] {
  const table = as<Pg.RangeVar>(node, 'RangeVar');
  const derived = as<Pg.RangeSubselect>(node, 'RangeSubselect');
  if (!table && !derived) return [];
  const { aliasname: alias, colnames } = (table ?? derived)?.alias ?? {};
  return [{ alias, table: table?.relname, query: derived?.subquery, renames: namesIn(colnames) }];
}
