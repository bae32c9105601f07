import { z } from 'zod';

export const overviewQuerySchema = z.strictObject({
  range: z
    .enum(['1h', '24h', '7d', '30d'])
    .default('24h')
    .describe('In steps of 2 minutes, an hour, 6 hours and a day'),
});
export type OverviewQuery = z.infer<typeof overviewQuerySchema>;

const rate = z.number().min(0).max(1).nullable();
const latency = z.int().nullable().describe('Of those that ended and waited for no person');

/** A rate or a latency is null where there is nothing to measure. */
const activitySchema = z.object({
  runs: z.int().describe('Runs started'),
  succeeded: z.int(),
  failed: z.int(),
  successRate: rate.describe('Of the runs that succeeded or failed'),
  neededRepair: z.int().describe('Runs that had a failed cell, and have ended in any way'),
  repaired: z.int().describe('Those of them that went on to a successful cell, and succeeded'),
  repairRate: rate.describe('repaired / neededRepair'),
  cells: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  denials: z.int().describe('Calls and API requests that were denied'),
  runP50Ms: latency,
  runP95Ms: latency,
  cellP50Ms: latency,
  cellP95Ms: latency,
});
export type Activity = z.infer<typeof activitySchema>;

export const overviewSchema = z.object({
  stepSeconds: z.int(),
  totals: activitySchema,
  series: z
    .array(z.object({ at: z.iso.datetime(), ...activitySchema.shape }))
    .describe('Oldest first, without gaps; the last step is still running'),
  queue: z.object({
    queued: z.int().describe("The tenant's cells that have not started"),
    running: z.int(),
    pendingApprovals: z.int(),
    oldestQueuedAt: z.iso.datetime().optional(),
  }),
});
export type Overview = z.infer<typeof overviewSchema>;

export const workerSchema = z.object({
  id: z.uuid(),
  driver: z.string().describe('Its isolation: namespaces or gvisor'),
  limits: z.string().describe('cgroup-v2, cgroup-v1, or rlimits (with a watchdog)'),
  sessions: z.int().describe("How many of the tenant's sessions it holds"),
});
export type Worker = z.infer<typeof workerSchema>;
