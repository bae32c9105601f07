import { messageOf } from '@bx/contract';
import type * as Pg from 'libpg-query';
import { parseSync, scanSync } from 'libpg-query';
import { ColumnUses, isNode, type Node } from '../written/column-uses.js';
import {
  notOneSelect,
  type ParsedQuery,
  refused,
  refusedFunction,
  type StoredTable,
  type TableReference,
  unparsable,
} from '../written/dialect.js';
import { as, grammar, namesIn } from './postgres-grammar.js';
import { FUNCTIONS, NODES, TYPES } from './postgres-words.js';

const MAX_DEPTH = 1000;
const CLOCK = /^SVFOP_(CURRENT_(DATE|TIME)|LOCALTIME)/;
/** The columns that functions in FROM give by themselves. */
const FUNCTION_COLUMNS = ['key', 'value', 'ordinality'];

export interface KnownNames {
  /** Those of the listed tables' columns. */
  types: Set<string>;
  rowFunctions: Set<string>;
  tables: StoredTable[];
}

/** Judges a statement by Postgres's own parser. */
export function parseSelect(sql: string, known: KnownNames): ParsedQuery {
  const [first, ...others] = statementsIn(sql);
  if (!first?.stmt || !('SelectStmt' in first.stmt) || others.length > 0) throw notOneSelect();
  const walk = new Walk(known);
  walk.visit(first.stmt, [], 0);
  walk.checkQualifiedNames();
  return {
    text: sql,
    references: locate(walk.tables, sql),
    uses: walk.uses.all,
    texts: walk.texts,
    // Postgres itself drops the columns that a query does not need.
    mayRead: () => true,
  };
}

function statementsIn(sql: string): Pg.RawStmt[] {
  try {
    return parseSync(sql).stmts ?? [];
  } catch (error) {
    throw unparsable(messageOf(error));
  }
}

/** The parser counts in bytes, and says only where a name starts. */
function locate(tables: Pg.RangeVar[], sql: string): TableReference[] {
  const bytes = Buffer.from(sql);
  const charsBefore = (byte: number): number => bytes.toString('utf8', 0, byte).length;
  const tokens = scanSync(sql).tokens.filter(({ text }) => !/^(--|\/\*)/.test(text));
  return tables.map(({ catalogname, schemaname, relname = '', alias, location }) => {
    const first = tokens.findIndex(({ start }) => start === location);
    const last = tokens[first + (schemaname ? 2 : 0)];
    if (first < 0 || !last || catalogname) throw refused(`Name ${relname} without its database.`);
    const [start, end] = [charsBefore(location ?? 0), charsBefore(last.end)];
    return { schema: schemaname, name: relname, alias: alias?.aliasname, start, end };
  });
}

class Walk {
  readonly tables: Pg.RangeVar[] = [];
  readonly uses: ColumnUses;
  readonly texts: string[] = [];
  private readonly functionScans: Pg.RangeFunction[] = [];

  constructor(private readonly known: KnownNames) {
    this.uses = new ColumnUses(grammar, known.tables);
  }

  /** `ctes` are the names that mean a CTE here, and no table. */
  visit(value: unknown, ctes: string[], depth: number): void {
    if (!isNode(value)) return;
    if (depth > MAX_DEPTH) throw unparsable('it is nested too deeply');
    if (value.intoClause || value.lockingClause) throw notOneSelect();
    if (value.typeName) this.checkType(value.typeName);
    this.uses.visit(value);

    const { withClause, ...rest } = value;
    const inScope = withClause ? this.visitCtes(withClause, ctes, depth) : ctes;
    for (const [key, child] of Object.entries(rest)) {
      if (/^[A-Z]/.test(key)) this.check(key, child as Node, inScope);
      this.visit(child, inScope, depth + 1);
    }
  }

  /** `x.f` is a call of `f(x)` unless `x` has such a column. A function's `x` may be any text. */
  checkQualifiedNames(): void {
    for (const { qualifier, name } of this.uses.all) {
      if (!qualifier) continue;
      const scans = this.functionScans.filter((scan) => nameOfScan(scan) === qualifier);
      const isColumn = (scan: Pg.RangeFunction): boolean => columnsOfScan(scan).includes(name);
      if (this.known.rowFunctions.has(name)) throw refusedFunction(name);
      if (!scans.every(isColumn)) {
        throw refused(
          `${qualifier} has no column ${name}. Name its columns: AS ${qualifier}(${name}).`,
        );
      }
    }
  }

  private visitCtes(
    { ctes = [], recursive }: Pg.WithClause,
    outer: string[],
    depth: number,
  ): string[] {
    const names = ctes.map((cte) => as<Pg.CommonTableExpr>(cte, 'CommonTableExpr')?.ctename ?? '');
    ctes.forEach((cte, place) => {
      this.visit(cte, [...outer, ...(recursive ? names : names.slice(0, place))], depth + 1);
    });
    return [...outer, ...names];
  }

  private check(kind: string, node: Node, ctes: string[]): void {
    if (kind.endsWith('Stmt') && kind !== 'SelectStmt') throw notOneSelect();
    if (kind === 'ParamRef') throw unparsable('it has a parameter. Write the value in its place');
    if (!NODES.has(kind)) throw refused(`The sql uses ${kind}, which is not available.`);

    switch (kind) {
      case 'RangeVar': {
        const table: Pg.RangeVar = node;
        if (table.schemaname || !ctes.includes(table.relname ?? '')) this.tables.push(table);
        return;
      }
      case 'RangeFunction':
        return void this.functionScans.push(node);
      case 'RangeTableSample':
        return checkBuiltIn((node as Pg.RangeTableSample).method, /^(system|bernoulli)$/);
      case 'FuncCall':
        return this.checkCall(node);
      case 'SQLValueFunction':
        if (CLOCK.test(node.op as string)) return;
        throw refusedFunction((node.op as string).replace('SVFOP_', '').toLowerCase());
      case 'A_Indirection':
        return checkFields(node);
      case 'A_Expr':
        return this.checkOperator(node);
      case 'A_Const':
        return void this.texts.push((node as Pg.A_Const).sval?.sval ?? '');
      case 'SubLink':
        return this.checkSubquery(node);
      case 'SortBy':
        return checkBuiltIn((node as Pg.SortBy).useOp);
      case 'NullTest':
        return this.uses.mark(node.arg, 'counted');
      case 'WindowDef':
        return this.notePartition(node);
    }
  }

  private checkCall({ funcname, args = [], agg_distinct, over }: Pg.FuncCall): void {
    checkBuiltIn(funcname, { test: (name) => FUNCTIONS.has(name) });
    if (namesIn(funcname).at(-1) === 'count') {
      this.uses.mark(args[0], agg_distinct ? 'matched' : 'counted');
    }
    if (over) this.notePartition(over);
  }

  private checkOperator({ name, lexpr, rexpr }: Pg.A_Expr): void {
    checkBuiltIn(name);
    if (!['=', '<>'].includes(namesIn(name).join())) return;
    this.uses.equate([lexpr, ...(as<Pg.List>(rexpr, 'List')?.items ?? [rexpr])]);
  }

  private checkSubquery({ operName, testexpr, subselect }: Pg.SubLink): void {
    checkBuiltIn(operName);
    if (!testexpr) return;
    if (['', '=', '<>'].includes(namesIn(operName).join())) this.uses.equate([testexpr, subselect]);
    else this.uses.compute(subselect);
  }

  private checkType({ names }: Pg.TypeName): void {
    const name = namesIn(names).at(-1) ?? '';
    const isListed = this.known.types.has(name) && !name.startsWith('reg');
    if (isListed || (TYPES.has(name) && isBuiltIn(names))) return;
    throw refused(`The type ${namesIn(names).join('.')} is not available.`);
  }

  private notePartition({ partitionClause = [] }: Pg.WindowDef): void {
    for (const node of partitionClause) this.uses.mark(node, 'matched');
  }
}

function isBuiltIn(nodes: Pg.Node[] = []): boolean {
  return nodes.length < 2 || namesIn(nodes).slice(0, -1).join() === 'pg_catalog';
}

function checkBuiltIn(nodes?: Pg.Node[], allowed?: { test(name: string): boolean }): void {
  const names = namesIn(nodes);
  if (isBuiltIn(nodes) && (allowed?.test(names.at(-1) ?? '') ?? true)) return;
  throw refusedFunction(names.join('.'));
}

/** `('/etc/passwd').pg_read_file` is a call. */
function checkFields({ indirection }: Pg.A_Indirection): void {
  const field = namesIn(indirection).find((name) => name && !FUNCTION_COLUMNS.includes(name));
  if (field) throw refused(`Write to_jsonb(…) ->> '${field}' in place of (…).${field}.`);
}

function nameOfScan(scan: Pg.RangeFunction): string {
  const name = scan.alias?.aliasname ?? namesIn(callIn(scan)?.funcname).at(-1);
  if (!name) throw refused('Give each expression in FROM a name, with AS.');
  return name;
}

function columnsOfScan(scan: Pg.RangeFunction): string[] {
  const { alias, coldeflist = [] } = scan;
  const defined = coldeflist.map((node) => as<Pg.ColumnDef>(node, 'ColumnDef')?.colname ?? '');
  const named = [...namesIn(alias?.colnames), ...defined];
  if (named.length > 0) return [...named, ...FUNCTION_COLUMNS];
  // These call their one column as the scan is called. Others, as for JSON, have their own names.
  const takesItsName = /^(unnest|generate_series|generate_subscripts|\w+_to_table)$/;
  const isOwn = takesItsName.test(namesIn(callIn(scan)?.funcname).at(-1) ?? '');
  return isOwn ? [nameOfScan(scan), ...FUNCTION_COLUMNS] : FUNCTION_COLUMNS;
}

function callIn({ functions }: Pg.RangeFunction): Pg.FuncCall | undefined {
  return as<Pg.FuncCall>(as<Pg.List>(functions?.[0], 'List')?.items?.[0], 'FuncCall');
}
