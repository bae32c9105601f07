import type { Failure, Metadata, Schedule, ScheduleQuery } from '@bx/contract';
import { IS_LIVE, metadata } from '@bx/journal';
import { Lease, lockUntilCommit, SEALED, type Sql } from '@bx/runtime';
import { ScheduleEntity } from './schedule.entity.js';

const BATCH = 100;
const retry = new Lease('schedules', 'retry_at');

export type Work = Pick<
  Schedule,
  'agent' | 'goal' | 'answerSchema' | 'script' | 'version' | 'arguments' | 'dryRun'
> & {
  /** Whether its owner could use any operation through the agent when it was made. */
  hadAccess: boolean;
};

export interface NewScheduleRow extends Pick<
  ScheduleEntity,
  'id' | 'subject' | 'keyId' | 'onBehalfOf' | 'cron' | 'timezone' | 'nextAt'
> {
  work: Work;
  metadata: Metadata | null;
}

export interface ScheduleRow
  extends NewScheduleRow, Pick<ScheduleEntity, 'seq' | 'lastRunId' | 'createdAt'> {
  notice: Failure | null;
  hasOpenRun: boolean;
  /** By the database's clock, the only one that schedules go by. */
  now: Date;
}

const COLUMNS = `id, seq, subject, key_id, on_behalf_of, cron, timezone, next_at, last_run_id,
  created_at, ${SEALED.scheduledWork.of()}, ${SEALED.scheduleNotice.of()}, ${metadata.of('schedules')},
  EXISTS (SELECT FROM runs WHERE id = last_run_id AND ended_at IS NULL) AS has_open_run, now()`;

/** Makes others who would add a schedule wait, and says how many there are and what time it is. */
export async function prepareToAdd(sql: Sql): Promise<{ count: number; now: Date }> {
  await lockUntilCommit(sql, `schedules ${sql.tenant}`);
  const [row] = (await sql.query<unknown>(
    'SELECT count(*), now() FROM schedules WHERE tenant = $1',
    [sql.tenant],
  )) as [{ count: number; now: Date }];
  return row;
}

export async function insert(sql: Sql, schedule: NewScheduleRow): Promise<void> {
  const { work, metadata: pairs, ...row } = schedule;
  const sealedWork = SEALED.scheduledWork.seal(sql, row.id, work);
  await sql.repository(ScheduleEntity).insert({ ...row, tenant: sql.tenant, sealedWork });
  await metadata.insert(sql, row.id, pairs);
}

export async function find(sql: Sql, id: string): Promise<ScheduleRow | undefined> {
  const [row] = await sql.query<ScheduleRow>(
    `SELECT ${COLUMNS} FROM schedules WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row;
}

/** Comes before any change. The read is its own statement, to see the run that a rival just stored. */
export async function lock(sql: Sql, id: string): Promise<ScheduleRow | undefined> {
  await sql.query('SELECT FROM schedules WHERE tenant = $1 AND id = $2 FOR UPDATE', [
    sql.tenant,
    id,
  ]);
  return find(sql, id);
}

/** Newest first; one subject's, or everyone's. */
export function list(sql: Sql, owner: string | null, query: ScheduleQuery): Promise<ScheduleRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM schedules
     WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND seq < $3
       AND ${metadata.hasAll(query.metadata, '$5')}
     ORDER BY seq DESC LIMIT $4`,
    [
      ...[sql.tenant, owner, query.cursor ?? Number.MAX_SAFE_INTEGER, query.limit + 1],
      metadata.termsOf(sql, query.metadata),
    ],
  );
}

/** Those with a tick due, and those whose key has lapsed, so that their owners hear of it early. */
export function listNeedingAttention(sql: Sql): Promise<ScheduleRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM schedules
     WHERE tenant = $1 AND next_at IS NOT NULL AND (
       next_at <= now() AND (sealed_notice IS NULL OR ${retry.isFree})
       OR NOT EXISTS (SELECT FROM api_keys k WHERE k.id = key_id AND ${IS_LIVE}))
     ORDER BY next_at LIMIT ${BATCH}`,
    [sql.tenant],
  );
}

/** Clears the notice, unless it is given one. */
export async function update(
  sql: Sql,
  id: string,
  change: Partial<Pick<ScheduleRow, 'nextAt' | 'keyId' | 'lastRunId' | 'notice'>>,
): Promise<void> {
  const { notice, ...columns } = change;
  const sealedNotice = SEALED.scheduleNotice.seal(sql, id, notice);
  await sql
    .repository(ScheduleEntity)
    .update({ tenant: sql.tenant, id }, { ...columns, sealedNotice });
}

export async function postpone(sql: Sql, id: string, ms: number): Promise<void> {
  await sql.query(`UPDATE schedules SET ${retry.holdFor('$3')} WHERE tenant = $1 AND id = $2`, [
    sql.tenant,
    id,
    ms,
  ]);
}

/** Puts the event in the outbox of every webhook that listens for it. */
export async function announcePause(
  sql: Sql,
  { id, subject }: ScheduleRow,
  code: string,
): Promise<void> {
  await sql.query(`SELECT announce($1, 'schedule.paused', $2)`, [
    sql.tenant,
    JSON.stringify({ scheduleId: id, subject, code }),
  ]);
}

export async function remove(sql: Sql, id: string): Promise<void> {
  await sql.repository(ScheduleEntity).delete({ tenant: sql.tenant, id });
  await metadata.remove(sql, [id]);
}
