import type { ColumnMask, TableView } from '@bx/plugin';
import {
  type ColumnUse,
  refused,
  type StoredTable,
  type TableReference,
  type Use,
} from './dialect.js';

export interface Source {
  reference: TableReference;
  table: StoredTable;
  view: TableView;
}

const ALLOWED: Record<ColumnMask['kind'], Use[]> = {
  redact: ['shown', 'counted'],
  partial: ['shown', 'counted'],
  token: ['shown', 'counted', 'matched'],
  screen: ['shown', 'counted', 'matched', 'tested', 'computed'],
};

/**
 * Follows masked columns through a query by their names. Secrecy does not rest on this, since the
 * query only ever sees stars. But MySQL sums stars to 0, and that would pass for an answer.
 */
export class MaskedUses {
  constructor(
    private readonly sources: Source[],
    private readonly uses: ColumnUse[],
  ) {}

  refuseProbes(): void {
    for (const source of this.sources) {
      for (const [column, { kind }] of source.view.masks) {
        if (this.usesOf(source, column).every((use) => ALLOWED[kind].includes(use))) continue;
        const more = kind === 'token' ? ', group and join on it, or equate it with a token' : '';
        throw refused(
          `The column ${source.table.name}.${column} is masked, so the query cannot filter, sort or compute on it. It can select and count it${more}.`,
        );
      }
    }
  }

  isComputed(source: Source, column: string): boolean {
    return this.usesOf(source, column).includes('computed');
  }

  private usesOf(source: Source, column: string): Use[] {
    const names = new Set([column.toLowerCase()]);
    const found: Use[] = [];
    // A set's iterator also visits the aliases that are added on the way.
    for (const name of names) {
      for (const one of this.uses) {
        if (one.name.toLowerCase() !== name || this.isOfAnother(one, source)) continue;
        found.push(one.use);
        if (one.alias) names.add(one.alias.toLowerCase());
      }
    }
    return found;
  }

  private isOfAnother({ qualifier }: ColumnUse, { table }: Source): boolean {
    const named = this.sources.filter(({ reference: { alias, name } }) => {
      return (alias ?? name).toLowerCase() === qualifier?.toLowerCase();
    });
    return named.length > 0 && named.every((one) => one.table !== table);
  }
}
