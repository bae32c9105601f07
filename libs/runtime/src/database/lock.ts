import type { Sql } from './database.js';

/** Waits for a lock of this name, which all processes share, and holds it until the transaction ends. */
export async function lockUntilCommit(sql: Sql, name: string): Promise<void> {
  await sql.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]);
}
