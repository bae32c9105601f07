import { z } from 'zod';
import { failureSchema, statusSchema } from './cell.schema.js';
import { listQuerySchema } from './list.schema.js';
import { metadataFilterSchema, metadataSchema } from './metadata.schema.js';
import { newRunSchema } from './run.schema.js';
import { newScriptRunSchema, scriptNameSchema } from './script.schema.js';
import { withheldSchema } from './withheld.schema.js';

const { agent, goal, answerSchema, dryRun, onBehalfOf } = newRunSchema.shape;

/** The fields that only one kind of schedule takes. */
const OF_SCRIPT = ['version', 'arguments'] as const;
const OF_GOAL = ['agent', 'goal', 'answerSchema'] as const;

export const newScheduleSchema = z
  .strictObject({
    cron: z
      .string()
      .max(200)
      .describe('Five fields, such as `0 7 * * MON`, or six with seconds first'),
    timezone: z
      .string()
      .max(100)
      .regex(/^[A-Za-z]/, 'must be an IANA name such as Europe/Berlin, and not an offset')
      .describe('An IANA name, such as `Europe/Berlin` or `UTC`'),
    script: scriptNameSchema.optional().describe('The script to run. Or give `agent` and `goal`'),
    version: newScriptRunSchema.unwrap().shape.version.describe('By default, the latest as of now'),
    arguments: z.record(z.string(), z.unknown()).optional(),
    agent: agent.optional(),
    goal: goal.optional(),
    answerSchema,
    dryRun,
    onBehalfOf,
    metadata: metadataSchema,
  })
  .superRefine((wanted, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    const given = (field: keyof typeof wanted): boolean => wanted[field] !== undefined;
    if (given('script')) {
      for (const field of OF_GOAL.filter(given)) refuse(field, 'cannot be given with script');
    } else if (given('agent') || given('goal')) {
      for (const field of OF_SCRIPT.filter(given)) refuse(field, 'needs a script');
      if (!given('agent')) refuse('agent', 'is required with goal');
      if (!given('goal')) refuse('goal', 'is required with agent');
    } else {
      refuse('script', 'is required, or else agent and goal');
    }
  })
  .meta({ oneOf: [{ required: ['script'] }, { required: ['agent', 'goal'] }] });
export type NewSchedule = z.input<typeof newScheduleSchema>;

export const scheduleSchema = z.object({
  id: z.uuid(),
  subject: z.string().describe('Its owner, with whose rights it runs'),
  onBehalfOf: z.string().optional(),
  status: z.enum(['active', 'paused']),
  notice: failureSchema.optional().describe('Why bx paused it, or why its tick is held up'),
  cron: z.string(),
  timezone: z.string(),
  nextRunAt: z.iso.datetime().optional().describe('Absent while it is paused'),
  lastRunId: z.uuid().optional(),
  script: z.string().optional(),
  version: z.int().optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  agent: z.string(),
  goal: z.string().optional(),
  answerSchema,
  dryRun: z.boolean(),
  metadata: metadataSchema,
  createdAt: z.iso.datetime(),
  withheld: withheldSchema.optional(),
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const scheduleQuerySchema = listQuerySchema.extend({ metadata: metadataFilterSchema });
export type ScheduleQuery = z.infer<typeof scheduleQuerySchema>;

export const tickSchema = z.object({
  dueAt: z.iso.datetime().optional().describe('Absent for a run that somebody asked for'),
  at: z.iso.datetime().describe('When bx dealt with it'),
  outcome: z
    .enum(['started', 'overlapped', 'missed', 'refused'])
    .describe(
      '`overlapped`: the last run was still open. `missed`: it stands for every tick from `dueAt` to `at`. `refused`: bx paused the schedule',
    ),
  runId: z.uuid().optional(),
  status: statusSchema.optional().describe("Its run's, as it is now"),
});
export type Tick = z.infer<typeof tickSchema>;
