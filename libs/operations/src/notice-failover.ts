import type { Sql } from '@bx/runtime';

/**
 * Work that began before a failover was noticed has its writes held. Each write looks for itself, but
 * if the first to look came hours later, its own run would be held too.
 */
export async function noticeFailover(sql: Sql): Promise<void> {
  await sql.query('SELECT notice_restore()', []);
}
