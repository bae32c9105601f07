// Makes objects of a result's rows. A column's name says whether it must be decrypted first.

import type { Sealer } from '../keys/sealer.js';

/** For a select list: sealed JSON, which the row then has opened. Its place travels before it. */
export function opened(name: string, place: string, sealed: string): string {
  return `convert_to(${place} || chr(10), 'UTF8') || ${sealed} AS "${name} sealed"`;
}

/** For a select list: a column such as `k.target`, which holds what `Sealer.disguise` made. */
export function revealed(column: string): string {
  return `${column} AS "${column.split('.').at(-1)} disguised"`;
}

export type RowReader = (values: unknown[], keys: { readonly sealer: Sealer }) => object;

export function rowReader(columnNames: string[]): RowReader {
  const columns = columnNames.map((column) => {
    const [name = '', form] = column.split(' ');
    return { key: camelCase(name), form };
  });
  return (values, keys) =>
    Object.fromEntries(
      columns.map(({ key, form }, index) => {
        const value = values[index];
        if (!form || value === null) return [key, value];
        const { sealer } = keys;
        return [
          key,
          form === 'sealed' ? open(sealer, value as Buffer) : sealer.reveal(value as string),
        ];
      }),
    );
}

function open(sealer: Sealer, placed: Buffer): unknown {
  const end = placed.indexOf('\n');
  return sealer.open(placed.toString('utf8', 0, end), placed.subarray(end + 1));
}

function camelCase(column: string): string {
  return column.replace(/_(\w)/g, (_match, letter: string) => letter.toUpperCase());
}
