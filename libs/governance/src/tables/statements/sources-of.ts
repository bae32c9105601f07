import type { ReadRights } from '@bx/policy';
import { SEALED, type Sql } from '@bx/runtime';

/** A session from which data can have reached the one that is viewed. */
export interface Source {
  id: string;
  subject: string;
  onBehalfOf: string | null;
  readRights: ReadRights;
  /** With either of these it holds data that the journal does not show. */
  hasFiles: boolean;
  isErased: boolean;
  /** Only what it had by this time counts. */
  until: string;
  /** How many goals and cells it had by then. */
  typed: number;
  /** Those that have made calls. `entries` rises whenever the cell's journal grows. */
  cells: { id: string; entries: number }[];
}

/**
 * The session itself, the subagents and scripts above and below it, what it was forked from as that
 * was at the fork, and the sessions that its scripts quote. Empty if there is no such session.
 */
export function sourcesOf(sql: Sql, sessionId: string): Promise<Source[]> {
  return sql.query(
    `WITH RECURSIVE reached (id, until) AS (
       SELECT $2::uuid, 'infinity'::timestamptz
       UNION
       SELECT next.id, next.until FROM reached JOIN sessions s USING (id), LATERAL (
         SELECT unnest(s.script_sources || s.parent_session_id), reached.until
         UNION ALL
         SELECT s.forked_from, least(reached.until, s.created_at)
         UNION ALL
         SELECT child.id, reached.until FROM sessions child
         WHERE child.parent_session_id = s.id AND child.created_at <= reached.until
       ) next (id, until) WHERE next.id IS NOT NULL
     )
     SELECT s.id, s.subject, s.on_behalf_of, ${SEALED.readRights.of('s')}, source.until::text,
       (SELECT count(*) FROM cells WHERE session_id = s.id AND created_at <= source.until)
         + (SELECT count(*) FROM runs WHERE session_id = s.id AND created_at <= source.until) AS typed,
       cardinality(s.file_ids) > 0 AS has_files,
       EXISTS (SELECT FROM erasures WHERE session_id = s.id) AS is_erased,
       (SELECT coalesce(json_agg(json_build_object('id', c.id, 'entries', entries)), '[]')
        FROM cells c, LATERAL (
          SELECT count(*) + count(sealed_outcome)
            + (SELECT count(*) FROM call_chunks WHERE cell_id = c.id) AS entries
          FROM calls WHERE cell_id = c.id
        ) journal
        WHERE c.session_id = s.id AND c.created_at <= source.until AND entries > 0) AS cells
     FROM (SELECT id, max(until) AS until FROM reached GROUP BY id) source JOIN sessions s USING (id)
     WHERE s.tenant = $1`,
    [sql.tenant, sessionId],
  );
}
