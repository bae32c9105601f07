import { eachOf, type Sql } from '@bx/runtime';
import { CELLS, MUST_STOP } from '../cell-row.js';

export interface OpenAttempt {
  id: string;
  attempt: number;
  mustStop: boolean;
}

/** The latest attempt at each of these cells that has not ended. */
export function findOpenAttempts(sql: Sql, ids: string[]): Promise<OpenAttempt[]> {
  return sql.query(
    eachOf(`SELECT c.id, c.attempts AS attempt, ${MUST_STOP} AS must_stop
      FROM ${CELLS} WHERE c.tenant = $1 AND c.id = wanted AND c.ended_at IS NULL`),
    [sql.tenant, ids],
  );
}
