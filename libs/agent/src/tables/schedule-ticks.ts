import type { ListQuery, Status, Tick } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import type { ScheduleTickEntity } from './schedule.entity.js';

const MAX_KEPT_TICKS = 1000;

type TickRow = Omit<ScheduleTickEntity, 'tenant' | 'scheduleId'> & { status: Status | null };

export async function insert(
  sql: Sql,
  scheduleId: string,
  { outcome, dueAt, runId }: { outcome: Tick['outcome']; dueAt?: Date; runId?: string },
): Promise<void> {
  await sql.query(
    `WITH oldest AS (
       DELETE FROM schedule_ticks WHERE schedule_id = $2 AND seq <= (
         SELECT seq FROM schedule_ticks WHERE schedule_id = $2
         ORDER BY seq DESC OFFSET ${MAX_KEPT_TICKS - 1} LIMIT 1)
     )
     INSERT INTO schedule_ticks (tenant, schedule_id, outcome, due_at, run_id)
     VALUES ($1, $2, $3, $4, $5)`,
    [sql.tenant, scheduleId, outcome, dueAt, runId],
  );
}

/** Now, or the last tick's time if the clock has since been set back. */
export async function latestMoment(sql: Sql, scheduleId: string): Promise<Date> {
  const [{ moment }] = (await sql.query<unknown>(
    `SELECT greatest(now(), max(due_at)) AS moment FROM schedule_ticks
     WHERE tenant = $1 AND schedule_id = $2`,
    [sql.tenant, scheduleId],
  )) as [{ moment: Date }];
  return moment;
}

export function list(sql: Sql, scheduleId: string, page: ListQuery): Promise<TickRow[]> {
  return sql.query(
    `SELECT seq, due_at, at, outcome, run_id, (SELECT status FROM runs WHERE id = run_id)
     FROM schedule_ticks WHERE tenant = $1 AND schedule_id = $2 AND seq < $3
     ORDER BY seq DESC LIMIT $4`,
    [sql.tenant, scheduleId, page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
  );
}

export function present({ dueAt, at, outcome, runId, status }: TickRow): Tick {
  return {
    dueAt: dueAt?.toISOString(),
    at: at.toISOString(),
    outcome,
    runId: runId ?? undefined,
    status: status ?? undefined,
  };
}
