import type { ColumnUse, StoredTable, Use } from './dialect.js';
import { type Grammar, type Named, Outputs, type QueryShape } from './outputs.js';

/** A node of either parser's tree: an object whose one key says what it is. */
export type Node = Record<string, unknown>;

/** A token, as a query gives one to compare a masked column with. */
const TOKEN = /^tok1[0-9a-f_]+$/;

/** Notes what a query does with each column. One that nothing is said of counts as computed on. */
export class ColumnUses {
  readonly all: ColumnUse[] = [];
  private readonly marked = new Set<unknown>();
  private readonly outputs: Outputs;

  constructor(
    private readonly grammar: Grammar,
    tables: StoredTable[],
  ) {
    this.outputs = new Outputs(grammar, tables);
  }

  mark(node: unknown, use: Use): void {
    this.marked.add(node);
    this.note(this.outputs.columnsIn(node), use);
  }

  /** Call it for each node, after the nodes above it have marked theirs. */
  visit(node: unknown): void {
    const shape = this.grammar.shapeOf(node);
    if (shape) this.noteQuery(node, shape);
    if (!this.marked.has(node)) this.note(this.outputs.columnsIn(node), 'computed');
  }

  /** A side may also be a query, as in `IN (SELECT …)`. */
  equate(sides: unknown[]): void {
    for (const side of sides) this.marked.add(side);
    const columns = sides
      .filter((side) => !TOKEN.test(this.grammar.textIn(side) ?? ''))
      .map((side) => [
        ...this.outputs.columnsIn(side),
        ...this.outputs.of(side).flatMap((output) => output.columns),
      ]);
    this.match(columns);
  }

  /** For the query of `> ALL (SELECT …)`. */
  compute(query: unknown): void {
    for (const { columns } of this.outputs.of(query)) this.note(columns, 'computed');
  }

  private noteQuery(query: unknown, shape: QueryShape): void {
    const outputs = this.outputs.of(query);
    const { targets = [], ctes = [], from = [], branches = [], groups = [], sorts = [] } = shape;
    const passed = [
      ...targets.map(({ value }) => value),
      ...from.map((one) => one.node),
      ...branches,
    ];
    for (const node of passed) this.marked.add(node);
    for (const { name, columns, isKeyed } of outputs) {
      this.note(columns, shape.isDistinct && !isKeyed ? 'matched' : 'shown', { alias: name });
    }
    if (shape.isDistinct && branches.length > 0) {
      const sides = branches.map((branch) => this.outputs.of(branch));
      outputs.forEach((_, at) => this.match(sides.map((side) => side[at]?.columns ?? [])));
    }
    for (const relation of [...ctes, ...from]) {
      for (const { name, columns } of this.outputs.renamedBy(relation)) {
        this.note(columns, 'shown', { alias: name });
      }
    }
    for (const name of this.outputs.joinedOn(shape)) this.note([{ name }], 'matched');

    for (const [nodes, use] of [
      [groups, 'matched'],
      [sorts, 'computed'],
    ] as const) {
      for (const node of nodes) {
        this.mark(node, use);
        this.note(outputs[(this.grammar.positionIn(node) ?? 0) - 1]?.columns ?? [], use);
      }
    }
  }

  /** A side without columns is some other value. */
  private match(sides: Named[][]): void {
    const use = sides.every((side) => side.length > 0) ? 'matched' : 'tested';
    this.note(sides.flat(), use, { partners: sides.flat().map(({ name }) => name) });
  }

  private note(columns: Named[], use: Use, more?: Partial<ColumnUse>): void {
    for (const column of columns) this.all.push({ ...column, use, ...more });
  }
}

export function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null;
}
