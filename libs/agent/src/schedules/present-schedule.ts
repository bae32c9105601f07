import { type Schedule, WITHHELD } from '@bx/contract';
import type { Clearance } from '@bx/governance';
import type { ScheduleRow } from '../tables/schedules.js';

/** No journal says where a schedule's texts came from, so masks and row rules cannot be held over them. */
export function presentSchedule({ viewer, isTotal }: Clearance, row: ScheduleRow): Schedule {
  const { id, subject, cron, timezone, nextAt, notice } = row;
  const { agent, script, version, dryRun, goal, answerSchema, arguments: args } = row.work;
  const outline: Schedule = {
    ...{ id, subject, cron, timezone, agent, script, version, dryRun },
    onBehalfOf: row.onBehalfOf ?? undefined,
    status: nextAt ? 'active' : 'paused',
    notice: notice ?? undefined,
    nextRunAt: nextAt?.toISOString(),
    lastRunId: row.lastRunId ?? undefined,
    createdAt: row.createdAt.toISOString(),
  };
  if (isTotal || viewer.subject === subject) {
    return { ...outline, goal, answerSchema, arguments: args, metadata: row.metadata ?? undefined };
  }
  const parts = ['goal', 'answerSchema', 'arguments', 'metadata'];
  const message = 'What its owner wrote cannot be checked against your masks and row rules.';
  return {
    ...outline,
    goal: goal && WITHHELD,
    withheld: { code: 'unchecked', fields: [], parts, message },
  };
}
