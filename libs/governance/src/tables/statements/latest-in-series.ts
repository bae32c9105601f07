import type { Sql } from '@bx/runtime';

interface Earlier {
  key: string;
  requestHash: Buffer;
  cellId: string;
  stillAnswers: boolean;
}

/** A subject's last key between two, and whether its cell is open or may have written lately. */
export async function latestInSeries(
  sql: Sql,
  subject: string,
  [first, last]: string[],
  holdMinutes: number,
): Promise<Earlier | undefined> {
  // A call that is not a read is a write, a change set, or a task that may have made either.
  const [row] = await sql.query<Earlier>(
    `SELECT i.key, i.request_hash, i.resource_id AS cell_id,
       coalesce(c.id IS NOT NULL AND c.ended_at IS NULL OR (
         NOT c.dry_run AND c.ended_at > now() - make_interval(mins => $5)
         AND EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind <> 'read')
       ), false) AS still_answers
     FROM idempotency_keys i LEFT JOIN cells c ON c.id = i.resource_id
     WHERE i.tenant = $1 AND i.subject = $2 AND i.key BETWEEN $3 AND $4
     ORDER BY i.key DESC LIMIT 1`,
    [sql.tenant, subject, first, last, holdMinutes],
  );
  return row;
}
