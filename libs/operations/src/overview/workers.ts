import type { Worker } from '@bx/contract';
import type { Sql } from '@bx/runtime';

/** Workers serve every tenant, but each tenant is told only of its own sessions. */
export function listWorkers(sql: Sql): Promise<Worker[]> {
  return sql.query(
    `SELECT w.id, w.driver, w.limits, count(s.id) AS sessions
     FROM workers w
       LEFT JOIN sessions s ON s.tenant = $1 AND s.worker_id = w.id AND s.end_reason IS NULL
     WHERE w.lease_until > now() GROUP BY w.id ORDER BY w.id`,
    [sql.tenant],
  );
}
