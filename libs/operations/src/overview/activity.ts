import type { Activity } from '@bx/contract';
import type { Sql } from '@bx/runtime';

/** Figures for the step that starts `at`, or without one, for the whole period. */
export type Figures = Partial<Activity> & { at: Date | null };

const stepOf = (time: string): string => `date_bin($3 * interval '1 second', ${time}, $2) AS at`;

const percentiles = (name: string): string => `
  round(percentile_disc(0.5) WITHIN GROUP (ORDER BY ms))::bigint AS ${name}_p50_ms,
  round(percentile_disc(0.95) WITHIN GROUP (ORDER BY ms))::bigint AS ${name}_p95_ms`;

const ELAPSED_MS = 'extract(epoch FROM ended_at - created_at) * 1000';

/** A model that gives up in words ends its run as a success, but has repaired nothing. */
const RUNS = `
  SELECT at, count(*) AS runs,
    count(*) FILTER (WHERE status = 'succeeded') AS succeeded,
    count(*) FILTER (WHERE status = 'failed') AS failed,
    count(*) FILTER (WHERE last_failed IS NOT NULL AND ended_at IS NOT NULL) AS needed_repair,
    count(*) FILTER (WHERE last_succeeded > last_failed AND status = 'succeeded') AS repaired,
    ${percentiles('run')}
  FROM (
    SELECT ${stepOf('created_at')}, status, ended_at, last_failed, last_succeeded,
      CASE WHEN NOT EXISTS (
        SELECT FROM cells c JOIN approvals a ON a.cell_id = c.id WHERE c.run_id = r.id
      ) THEN ${ELAPSED_MS} END AS ms
    FROM runs r, LATERAL (
      SELECT max(number) FILTER (WHERE status = 'failed') AS last_failed,
        max(number) FILTER (WHERE status = 'succeeded') AS last_succeeded
      FROM cells WHERE run_id = r.id
    ) its_cells
    WHERE tenant = $1 AND created_at >= $2
  ) each_run GROUP BY ROLLUP (at)`;

const CELLS = `
  SELECT at, count(*) AS cells, ${percentiles('cell')}
  FROM (
    SELECT ${stepOf('created_at')},
      CASE WHEN NOT EXISTS (SELECT FROM approvals WHERE cell_id = c.id)
        AND NOT EXISTS (SELECT FROM input_requests WHERE cell_id = c.id) THEN ${ELAPSED_MS} END AS ms
    FROM cells c WHERE tenant = $1 AND created_at >= $2
  ) each_cell GROUP BY ROLLUP (at)`;

const tokens = (name: string): string =>
  `coalesce(sum(substring(detail FROM '"${name}":(\\d+)')::bigint), 0)::bigint`;

const AUDITED = `
  SELECT at, count(*) FILTER (WHERE outcome = 'denied') AS denials,
    ${tokens('inputTokens')} AS input_tokens, ${tokens('outputTokens')} AS output_tokens
  FROM (
    SELECT ${stepOf('at')}, outcome, detail FROM audit_records
    WHERE tenant = $1 AND at >= $2 AND (kind = 'model.reply' OR outcome = 'denied')
  ) each_record GROUP BY ROLLUP (at)`;

export async function readFigures(sql: Sql, since: Date, stepSeconds: number): Promise<Figures[]> {
  const values = [sql.tenant, since, stepSeconds];
  const parts = await Promise.all(
    [RUNS, CELLS, AUDITED].map((text) => sql.query<Figures>(text, values)),
  );
  return parts.flat();
}
