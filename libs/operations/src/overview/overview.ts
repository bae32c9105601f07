import type { Activity, Overview, OverviewQuery } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { type Figures, readFigures } from './activity.js';

const RANGES = {
  '1h': { steps: 30, stepSeconds: 120 },
  '24h': { steps: 24, stepSeconds: 3600 },
  '7d': { steps: 28, stepSeconds: 6 * 3600 },
  '30d': { steps: 30, stepSeconds: 24 * 3600 },
};

const NO_ACTIVITY: Activity = {
  runs: 0,
  succeeded: 0,
  failed: 0,
  successRate: null,
  neededRepair: 0,
  repaired: 0,
  repairRate: null,
  cells: 0,
  inputTokens: 0,
  outputTokens: 0,
  denials: 0,
  runP50Ms: null,
  runP95Ms: null,
  cellP50Ms: null,
  cellP95Ms: null,
};

export async function readOverview(sql: Sql, { range }: OverviewQuery): Promise<Overview> {
  const { steps, stepSeconds } = RANGES[range];
  const stepMs = stepSeconds * 1000;
  const since = (Math.floor(Date.now() / stepMs) - steps + 1) * stepMs;
  const [figures, queue] = await Promise.all([
    readFigures(sql, new Date(since), stepSeconds),
    readQueue(sql),
  ]);

  const byStep = Map.groupBy(figures, ({ at }) => at?.getTime());
  const series = Array.from({ length: steps }, (_unused, step) => {
    const at = since + step * stepMs;
    return { at: new Date(at).toISOString(), ...combine(byStep.get(at)) };
  });
  return { stepSeconds, totals: combine(byStep.get(undefined)), series, queue };
}

function combine(parts: Figures[] = []): Activity {
  const sum = parts.reduce<Activity>((all, { at, ...part }) => ({ ...all, ...part }), NO_ACTIVITY);
  const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
  return {
    ...sum,
    successRate: share(sum.succeeded, sum.succeeded + sum.failed),
    repairRate: share(sum.repaired, sum.neededRepair),
  };
}

/** Postgres has the true queue. Redis only wakes workers, and may hold a job twice or not at all. */
async function readQueue(sql: Sql): Promise<Overview['queue']> {
  const [row] = await sql.query<Overview['queue'] & { oldest: Date | null }>(
    `SELECT count(*) FILTER (WHERE status = 'queued') AS queued,
       count(*) FILTER (WHERE status = 'running') AS running,
       min(created_at) FILTER (WHERE status = 'queued') AS oldest,
       (SELECT count(*) FROM approvals WHERE tenant = $1 AND status = 'pending') AS pending_approvals
     FROM cells WHERE tenant = $1 AND ended_at IS NULL`,
    [sql.tenant],
  );
  if (!row) throw new Error('An aggregate gave no row');
  const { oldest, ...counts } = row;
  return { ...counts, oldestQueuedAt: oldest?.toISOString() };
}
