import type { ColumnUse, Use } from './dialect.js';

/** A node of either parser's tree: an object whose one key says what it is. */
export type Node = Record<string, unknown>;

/** A token, as a query gives one to compare a masked column with. */
const TOKEN = /^tok1[0-9a-f_]+$/;

export interface Grammar {
  columnIn(node: unknown): Pick<ColumnUse, 'qualifier' | 'name'> | undefined;
  textIn(node: unknown): string | undefined;
}

/** Notes what a query does with each column. One that nothing is said of counts as computed on. */
export class ColumnUses {
  readonly all: ColumnUse[] = [];
  private readonly marked = new Set<unknown>();

  constructor(private readonly grammar: Grammar) {}

  mark(node: unknown, use: Use, more?: Pick<ColumnUse, 'alias' | 'partners'>): void {
    const column = this.grammar.columnIn(node);
    if (!column) return;
    this.marked.add(node);
    this.all.push({ ...column, use, ...more });
  }

  /** Call it for each node, after the nodes above it have marked theirs. */
  visit(node: unknown): void {
    if (!this.marked.has(node)) this.mark(node, 'computed');
  }

  equate(sides: unknown[]): void {
    const isOpaque = (side: unknown): boolean =>
      !!this.grammar.columnIn(side) || TOKEN.test(this.grammar.textIn(side) ?? '');
    const use = sides.every(isOpaque) ? 'matched' : 'tested';
    const partners = sides.flatMap((side) => this.grammar.columnIn(side)?.name ?? []);
    for (const side of sides) this.mark(side, use, { partners });
  }
}

export function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null;
}
