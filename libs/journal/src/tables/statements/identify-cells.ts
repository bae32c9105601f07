import type { Attributes } from '@bx/contract';
import type { Delegation, ReadRights } from '@bx/policy';
import { SEALED, type Sql } from '@bx/runtime';
import type { Attempt } from '../call-row.js';
import { IDENTITY_VERSION, WITH_LIVE_KEY } from '../live-key.js';
import { LIVE_OWNER } from '../workers.js';
import { findPerson } from './find-person.js';

export interface RunningCell extends Delegation {
  sessionId: string;
  runId: string | null;
  /** The session and the run at the top of its tree. They may be its own. */
  rootSessionId: string;
  rootRunId: string | null;
  subject: string;
  agent: string;
  language: string;
  /** For a subagent: the agents whose task it serves, from its parent's to the root's. */
  parentAgents: string[];
  /** For a saved script: all that it may call. */
  scriptOperations: string[] | null;
  dryRun: boolean;
  /** What the cell's key has now, or null if it has expired, or was revoked or removed. */
  roles: string[] | null;
  attributes: Attributes;
  readRights: ReadRights;
  keyringId: string | null;
  version: string;
}

/** Who each cell acts for; nothing unless that attempt is running on the session's live owner. */
export async function identify(
  sql: Sql,
  attempts: Attempt[],
): Promise<(RunningCell | undefined)[]> {
  const rows = await sql.query<
    Omit<RunningCell, 'attributes'> & { place: number; attributes: Attributes | null }
  >(
    `SELECT place, cell.*
     FROM unnest((SELECT $2::uuid[]), (SELECT $3::integer[])) WITH ORDINALITY AS asked (id, attempt, place),
     LATERAL (
       SELECT c.session_id, c.run_id, c.language, c.dry_run, s.subject, s.agent, s.parent_agents,
         s.on_behalf_of, s.keyring_id, k.roles, ${SEALED.readRights.of('s')}, ${SEALED.attributes.of('k')},
         (SELECT script_operations FROM runs WHERE id = c.run_id),
         ${IDENTITY_VERSION} AS version, coalesce(s.root_id, s.id) AS root_session_id,
         (SELECT id FROM runs
          WHERE id = (SELECT coalesce(tree_id, id) FROM runs WHERE id = c.run_id)) AS root_run_id
       FROM cells c JOIN sessions s ON s.id = c.session_id
         ${WITH_LIVE_KEY}
       WHERE c.tenant = $1 AND c.id = asked.id AND c.attempts = asked.attempt
         AND c.status = 'running' AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL
       LIMIT 1
     ) cell`,
    [sql.tenant, attempts.map(({ cellId }) => cellId), attempts.map(({ attempt }) => attempt)],
  );
  // Read after the version, so that a change in between makes the version the outdated one.
  const people = new Map<unknown, Delegation['person']>();
  for (const { onBehalfOf } of rows) {
    if (onBehalfOf && !people.has(onBehalfOf))
      people.set(onBehalfOf, await findPerson(sql, onBehalfOf));
  }
  const found = new Map(
    rows.map(({ place, attributes, ...cell }) => [
      place,
      { ...cell, attributes: attributes ?? {}, person: people.get(cell.onBehalfOf) },
    ]),
  );
  return attempts.map((_attempt, index) => found.get(index + 1));
}
