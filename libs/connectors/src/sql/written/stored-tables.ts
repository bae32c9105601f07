import { BxError } from '@bx/contract';
import type { StoredColumn, StoredTable } from './dialect.js';

export interface FoundTable {
  /** As the config lists it. */
  name: string;
  schema: string;
  ownName: string;
  columns: StoredColumn[];
  /** Each column of the primary key, which has no parent, and of each foreign key. */
  keys: { constraint: string; column: string; parent?: ParentColumn }[];
}

interface ParentColumn {
  schema: string;
  ownName: string;
  column: string;
}

export function missingTable(name: string): BxError {
  const message = `tables: there is no table or view ${name} that this user may read`;
  return new BxError('invalid_config', message);
}

/** Keeps the foreign keys that lead from one listed table to another. */
export function linked(found: FoundTable[]): StoredTable[] {
  return found.map(({ keys, ...table }) => {
    const primary = keys.filter(({ parent }) => !parent);
    const foreign = Map.groupBy(keys, ({ constraint }) => constraint).values();
    const references = [...foreign].flatMap((columns) => {
      const { schema, ownName } = columns[0]?.parent ?? {};
      const parent = found.find((one) => one.schema === schema && one.ownName === ownName);
      if (!parent) return [];
      const pairs = columns.map((one): [string, string] => [one.column, one.parent?.column ?? '']);
      return { table: parent.name, pairs };
    });
    return { ...table, key: primary.length === 1 ? primary[0]?.column : undefined, references };
  });
}
