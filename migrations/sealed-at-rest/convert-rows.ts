import { addressBatches, binaryArray, type Keyring, Sealer } from '@bx/runtime';
import type { QueryRunner } from 'typeorm';
import type { Table } from './conversions.js';

export interface Keys {
  keyring: Keyring;
  lasting: Keyring;
}

type Row = Record<'ctid' | 'tenant' | 'owner', string> & Record<`value${number}`, Buffer | null>;

export async function convertRows(runner: QueryRunner, table: Table, keys: Keys): Promise<void> {
  const { name, owner, conversions, computed } = table;
  const each = (text: (value: string, index: number) => string): string =>
    conversions.map((_conversion, index) => text(`value${index}`, index)).join(', ');
  const size = conversions.map(({ from }) => `coalesce(octet_length(${from}), 0)`).join(' + ');

  const select = `SELECT ctid, tenant, (${owner})::text AS owner,
      ${conversions.map(({ from }, index) => `${from} AS value${index}`).join(', ')}
    FROM ${name} WHERE ctid = ANY ($1)`;
  const assignments = conversions.map(
    ({ into, written = (value) => value }, index) => `${into} = ${written(`value${index}`)}`,
  );
  const update = `UPDATE ${name} t SET ${[...assignments, ...computed].join(', ')}
    FROM unnest($1::tid[], ${each((_value, index) => `$${index + 2}::bytea[]`)})
      AS fresh (address, ${each((value) => value)})
    WHERE t.ctid = fresh.address AND t.ctid = ANY ($1)`;

  for await (const batch of addressBatches(runner, `SELECT ctid, ${size} AS bytes FROM ${name}`)) {
    const rows = (await runner.query(select, [batch])) as Row[];
    const columns = conversions.map((conversion, index) =>
      rows.map((row) => {
        const { tenant, owner, [`value${index}` as const]: bytes } = row;
        const { keyring, lasting } = keys;
        const sealer = new Sealer(keyring, lasting, tenant);
        return bytes ? conversion.convert(bytes, { tenant, owner, sealer, keyring }) : null;
      }),
    );
    await runner.query(update, [rows.map(({ ctid }) => ctid), ...columns.map(binaryArray)]);
  }
}
