import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { openPayload } from '@bx/audit';
import { asOwner } from '@bx/operations';
import { Database, type Keyring, SEALED } from '@bx/runtime';

export async function openDatabase(url: string, keyring: Keyring) {
  const db = new Database(url);
  await db.unlock(keyring);
  return db;
}

export async function dumpOf(url: string) {
  return (await promisify(execFile)('pg_dump', [url], { maxBuffer: 2 ** 29 })).stdout;
}

/** Every row of these tables, or of all, as text, with the store's values and audit payloads opened. */
export async function openedRows(url: string, keyring: Keyring, only?: string[]) {
  const db = await openDatabase(url, keyring);
  return asOwner(url, async (owner) => {
    const rows = (text: string) => owner.query<Record<string, never>>(text);
    const all = await rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
    const tables = only ?? all.map(({ tablename }) => tablename);
    const texts: unknown[] = [];

    for (const table of tables) {
      for (const { row } of await rows(`SELECT t::text AS row FROM ${table} t`)) texts.push(row);
    }
    for (const { table, column, place } of Object.values(SEALED)) {
      if (!tables.includes(table)) continue;
      const select = `SELECT tenant, ${place} AS place, ${column} AS sealed FROM ${table} WHERE ${column} IS NOT NULL`;
      for (const { tenant, place, sealed } of await rows(select)) {
        texts.push(db.tenant(tenant).sealer.openBytes(place, sealed));
      }
    }
    if (tables.includes('learned_fields')) {
      for (const { tenant, path } of await rows('SELECT * FROM learned_fields')) {
        texts.push(db.tenant(tenant).sealer.reveal(path));
      }
    }
    if (tables.includes('audit_payloads')) {
      const select = `SELECT tenant, sealed_body AS "sealedBody", payload_hash AS "payloadHash"
        FROM audit_payloads JOIN audit_records USING (tenant, seq)`;
      for (const row of await rows(select)) {
        texts.push(openPayload(db.tenant(row.tenant), row)!.body);
      }
    }
    return texts.join('\n');
  }).finally(() => db.close());
}
