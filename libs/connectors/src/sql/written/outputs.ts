import { type ColumnUse, type StoredTable, unparsable } from './dialect.js';

/** More than either database allows. Stars over stars could otherwise multiply without end. */
const MAX_OUTPUTS = 5000;

export type Named = Pick<ColumnUse, 'qualifier' | 'name'>;

/** How one parser's tree is read. */
export interface Grammar {
  columnIn(node: unknown): Named | undefined;
  textIn(node: unknown): string | undefined;
  /** The 2 of `ORDER BY 2`. */
  positionIn(node: unknown): number | undefined;
  /** The query of a subquery that stands for a value. */
  subqueryIn(node: unknown): unknown;
  shapeOf(query: unknown): QueryShape | undefined;
}

/** A table, a CTE or a subquery in FROM. */
export interface Relation {
  alias?: string;
  table?: string;
  /** Its own node, if the parser has the same for a subquery that stands for a value. */
  node?: unknown;
  query?: unknown;
  /** The `a, b` of `t (a, b)`. */
  renames: string[];
}

/** A SELECT, or the branches of a UNION or its like. */
export interface QueryShape {
  ctes?: Relation[];
  targets?: { value: unknown; alias?: string; star?: { of?: string } }[];
  from?: Relation[];
  using?: string[];
  isNatural?: boolean;
  branches?: unknown[];
  isDistinct?: boolean;
  groups?: unknown[];
  sorts?: unknown[];
}

/** A column of a query's result, with the columns whose values it passes on as they are. */
export interface Output {
  name?: string;
  columns: Named[];
  /** Its table's key comes along, so DISTINCT keeps the same rows whatever it holds. */
  isKeyed?: boolean;
}

/** Works out what stands at each position of a result, where SQL goes by position and not by name. */
export class Outputs {
  private readonly ctes = new Map<string | undefined, Relation>();
  private readonly known = new Map<unknown, Output[]>();
  private readonly underWay = new Set<unknown>();

  constructor(
    private readonly grammar: Grammar,
    private readonly tables: StoredTable[],
  ) {}

  of(query: unknown): Output[] {
    const shape = this.known.has(query) ? undefined : this.grammar.shapeOf(query);
    if (!shape) return this.known.get(query) ?? [];
    this.known.set(query, []);
    this.underWay.add(query);
    for (const cte of shape.ctes ?? []) this.ctes.set(cte.alias?.toLowerCase(), cte);
    const outputs = shape.branches ? this.merged(shape.branches) : this.selected(shape);
    if (outputs.length > MAX_OUTPUTS) throw unparsable('it has too many columns');
    this.underWay.delete(query);
    this.known.set(query, outputs);
    return outputs;
  }

  /** The column that a node is, or that it gives as a subquery. */
  columnsIn(node: unknown): Named[] {
    const column = this.grammar.columnIn(node);
    return column ? [column] : (this.of(this.grammar.subqueryIn(node))[0]?.columns ?? []);
  }

  renamedBy(relation: Relation): Output[] {
    if (relation.renames.length === 0) return [];
    return this.within(relation).slice(0, relation.renames.length);
  }

  /** The columns of USING and of NATURAL JOIN. */
  joinedOn({ from = [], using = [], isNatural }: QueryShape): string[] {
    const names = (isNatural ? from : [])
      .flatMap((relation) => this.within(relation))
      .flatMap(({ name }) => name?.toLowerCase() ?? []);
    return [...new Set([...using, ...names.filter((name, at) => names.indexOf(name) < at)])];
  }

  private merged(branches: unknown[]): Output[] {
    const all = branches.map((branch) => this.of(branch));
    return (all[0] ?? []).map(({ name }, at) => ({
      name,
      columns: [...new Set(all.flatMap((outputs) => outputs[at]?.columns ?? []))],
    }));
  }

  private selected(shape: QueryShape): Output[] {
    const { targets = [], from = [] } = shape;
    return targets.flatMap(({ value, alias, star }): Output[] => {
      if (!star) {
        const columns = this.columnsIn(value);
        return [{ name: alias || columns[0]?.name, columns }];
      }
      const wanted = star.of?.toLowerCase();
      const all = from
        .filter((one) => !wanted || (one.alias || one.table)?.toLowerCase() === wanted)
        .flatMap((relation) => this.within(relation));
      // The columns that a join shares come first, and once.
      const shared = wanted ? [] : this.joinedOn(shape).map((name) => name.toLowerCase());
      return [
        ...shared.map((name) => ({ name, columns: [{ name }] })),
        ...all.filter(({ name = '' }) => !shared.includes(name.toLowerCase())),
      ];
    });
  }

  private within({ alias, table, query, renames }: Relation): Output[] {
    const outputs = table === undefined ? this.of(query) : this.ofName(table, alias || table);
    return outputs.map((one, at) => ({ ...one, name: renames[at] ?? one.name }));
  }

  /** Within a CTE, its own name means a table. */
  private ofName(table: string, qualifier: string): Output[] {
    const cte = this.ctes.get(table.toLowerCase());
    if (cte && !this.underWay.has(cte.query)) return this.within(cte);
    const stored = this.tables.find(({ ownName }) => ownName.toLowerCase() === table.toLowerCase());
    const isKeyed = !!stored?.key;
    return (
      stored?.columns.map(({ name }) => ({ name, columns: [{ qualifier, name }], isKeyed })) ?? []
    );
  }
}
