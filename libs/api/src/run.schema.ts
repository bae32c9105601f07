import { z } from 'zod';
import { type Cell, cellSchema, dryRunSchema, failureSchema, statusSchema } from './cell.schema.js';
import { agentNameSchema } from './session.schema.js';

const MAX_GOAL_CHARS = 50_000;

export const newRunSchema = z.strictObject({
  agent: agentNameSchema,
  goal: z
    .string()
    .max(MAX_GOAL_CHARS, `is over the limit of ${MAX_GOAL_CHARS} characters`)
    .regex(/\S/, 'is empty'),
  sessionId: z.uuid().optional().describe("Continue this session's variables and conversation"),
  dryRun: dryRunSchema,
});
export type NewRun = z.input<typeof newRunSchema>;

const usageSchema = z.object({ inputTokens: z.int(), outputTokens: z.int() });
export type Usage = z.infer<typeof usageSchema>;

export const runSummarySchema = z.object({
  id: z.uuid(),
  sessionId: z.uuid(),
  agent: z.string(),
  subject: z.string(),
  goal: z.string(),
  status: statusSchema,
  plan: z.string().optional(),
  answer: z.string().optional(),
  error: failureSchema.optional(),
  warnings: z.array(z.string()),
  steps: z.int().describe('Model turns so far'),
  usage: usageSchema,
  createdAt: z.iso.datetime(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

export const runSchema = runSummarySchema.extend({ cells: z.array(cellSchema) });
export type Run = z.infer<typeof runSchema>;

export type RunEvent =
  | { type: 'run.started'; goal: string }
  /** The model's words as they arrive. `text.reset` withdraws those of its step. */
  | { type: 'text'; step: number; text: string }
  | { type: 'text.reset'; step: number }
  | { type: 'plan'; plan: string }
  | { type: 'cell.started'; step: number; cellId: string; language: string; code: string }
  | { type: 'cell.waiting' | 'cell.finished'; step: number; cell: Cell }
  | { type: 'warning'; message: string }
  | { type: 'run.finished'; run: RunSummary };
