import type { AuditRecord } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { readRecords } from './stored-records.js';

/** How far back a search for failures goes, so that it is quick however long the log is. */
const MAX_FAILURES_SEARCHED = 10_000;

/** The last calls of some operations, newest first and without payloads. */
export function latestCalls(sql: Sql, operations: string[], limit: number): Promise<AuditRecord[]> {
  const text = `r.seq = ANY (ARRAY(
    SELECT seq FROM unnest($2::text[]) AS one (name), LATERAL (
      SELECT seq FROM audit_records WHERE tenant = $1 AND operation = one.name AND kind = 'call'
      ORDER BY operation DESC, seq DESC LIMIT $3
    ) latest ORDER BY seq DESC LIMIT $3))`;
  const reading = { limit, newestFirst: true, maxPayloadBytes: 0 };
  return readRecords(sql, { text, values: [operations, limit] }, reading);
}

/** The same for those that failed with one of these codes, or whose outcome is unknown. */
export function latestFailures(
  sql: Sql,
  { operations, codes }: { operations: string[]; codes: string[] },
  limit: number,
): Promise<AuditRecord[]> {
  const text = `r.seq = ANY (ARRAY(
    SELECT seq FROM unnest(ARRAY['failed', 'in_doubt']) AS one (name), LATERAL (
      SELECT seq, kind, operation, detail FROM audit_records WHERE tenant = $1 AND outcome = one.name
      ORDER BY seq DESC LIMIT ${MAX_FAILURES_SEARCHED}
    ) latest
    WHERE kind = 'call' AND operation = ANY ($2::text[])
      AND substring(detail FROM '"code":"(\\w+)"') = ANY ($3::text[])
    ORDER BY seq DESC LIMIT $4))`;
  const reading = { limit, newestFirst: true, maxPayloadBytes: 0 };
  return readRecords(sql, { text, values: [operations, codes, limit] }, reading);
}
