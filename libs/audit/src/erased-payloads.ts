import type { Sql } from '@bx/runtime';

/** For a record `r` whose payload `p` is gone: the details of its session's later erasures. */
export const LATER_ERASURES = `CASE WHEN p.seq IS NULL THEN ARRAY(
  SELECT e.detail FROM audit_records e
  WHERE e.tenant = r.tenant AND e.session_id = r.session_id AND e.kind = 'session.erased'
    AND e.seq > r.seq
) END`;

/** Whether one of those erasures accounts for the payload of record `seq`. */
export function wasErased(seq: number, laterErasures: string[] | null): boolean {
  return laterErasures?.some((detail) => firstErased(detail) <= seq) ?? false;
}

/** Deletes the payloads and salts that the session's `session.erased` records declare erased. */
export async function deleteErasedPayloads(sql: Sql, sessionId: string): Promise<void> {
  await sql.query('SELECT erase_audit_payloads($1)', [sessionId]);
}

/** The erasure lies ahead in the chain and is not verified yet, so its detail may be anything. */
function firstErased(detail: string): number {
  try {
    const { from } = JSON.parse(detail) as { from?: unknown };
    return typeof from === 'number' ? from : Infinity;
  } catch {
    return Infinity;
  }
}
