import type { Printed } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';
import type { ClaimedCell } from './statements/claim-next-cell.js';

export { findOpenAttempts, type OpenAttempt } from './statements/find-open-attempts.js';
export { type ClaimedCell, claimNext } from './statements/claim-next-cell.js';
export { type Act, type Ending, finish, finishing } from './statements/finish-cell.js';
export { type RunningCell, identify } from './statements/identify-cells.js';

export async function showProgress(
  sql: Sql,
  { id, attempt }: ClaimedCell,
  printed: Printed,
): Promise<void> {
  await sql.query(
    `UPDATE cells SET sealed_progress = $4
     WHERE tenant = $1 AND id = $2 AND attempts = $3 AND ended_at IS NULL`,
    [sql.tenant, id, attempt, SEALED.printed.seal(sql, id, printed)],
  );
}

/** Leaves a cell to be resumed by replay, on any worker, once it waits for nobody. */
export async function park(sql: Sql, { id, attempt }: ClaimedCell): Promise<void> {
  await sql.query(
    `UPDATE cells SET status = 'parked'
     WHERE tenant = $1 AND id = $2 AND attempts = $3 AND ended_at IS NULL`,
    [sql.tenant, id, attempt],
  );
}

export async function releaseSession(sql: Sql, sessionId: string, workerId: string): Promise<void> {
  await sql.query(
    'UPDATE sessions SET worker_id = NULL WHERE tenant = $1 AND id = $2 AND worker_id = $3',
    [sql.tenant, sessionId, workerId],
  );
}
