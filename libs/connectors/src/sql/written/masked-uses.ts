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
  private readonly usesByName: Map<string, ColumnUse[]>;

  constructor(
    private readonly sources: Source[],
    uses: ColumnUse[],
  ) {
    this.usesByName = Map.groupBy(uses, ({ name }) => name.toLowerCase());
  }

  refuseProbes(): void {
    const masked = this.sources.flatMap((source) =>
      [...source.view.masks].map(([column, { kind }]) => {
        return { column: `${source.table.name}.${column}`, kind, ...this.follow(source, column) };
      }),
    );
    // A token equals no value in the clear, so such a join would only come out empty.
    const isTokenised = (name: string): boolean =>
      masked.some(({ kind, names }) => kind === 'token' && names.has(name.toLowerCase()));

    for (const { column, kind, uses } of masked) {
      const isAllowed = ({ use, partners = [] }: ColumnUse): boolean =>
        ALLOWED[kind].includes(use) && (kind !== 'token' || partners.every(isTokenised));
      if (uses.every(isAllowed)) continue;
      const more = kind === 'token' ? ', group on it, and equate it with tokens' : '';
      throw refused(
        `The column ${column} is masked, so the query cannot filter, sort or compute on it. It can select and count it${more}.`,
      );
    }
  }

  isUsed(source: Source, column: string, how: Use): boolean {
    return this.follow(source, column).uses.some(({ use }) => use === how);
  }

  /** The names that a column goes by, and what is done with it under each. */
  private follow(source: Source, column: string): { names: Set<string>; uses: ColumnUse[] } {
    const names = new Set([column.toLowerCase()]);
    const uses: ColumnUse[] = [];
    // A set's iterator also visits the aliases that are added on the way.
    for (const name of names) {
      for (const one of this.usesByName.get(name) ?? []) {
        if (this.isOfAnother(one, source)) continue;
        uses.push(one);
        if (one.alias) names.add(one.alias.toLowerCase());
      }
    }
    return { names, uses };
  }

  private isOfAnother({ qualifier }: ColumnUse, { table }: Source): boolean {
    const named = this.sources.filter(({ reference: { alias, name } }) => {
      return (alias ?? name).toLowerCase() === qualifier?.toLowerCase();
    });
    return named.length > 0 && named.every((one) => one.table !== table);
  }
}
