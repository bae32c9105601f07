import type { Worker } from '@bx/contract';
import { workers } from '@bx/journal';
import type { Sql } from '@bx/runtime';

/** Workers serve every tenant, but each tenant is told only of its own sessions. */
export function listWorkers(sql: Sql): Promise<Worker[]> {
  return sql.query(
    `SELECT workers.id, workers.driver, workers.limits, count(s.id) AS sessions
     FROM workers
       LEFT JOIN sessions s ON s.tenant = $1 AND s.worker_id = workers.id AND s.end_reason IS NULL
     WHERE ${workers.lease.isHeld} GROUP BY workers.id ORDER BY workers.id`,
    [sql.tenant],
  );
}
