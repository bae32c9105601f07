import { z } from 'zod';
import { changeSchema } from './approval.schema.js';
import { cellFactSchema } from './cell-fact.schema.js';
import { inputRequestSchema } from './input-request.schema.js';
import { listQuerySchema } from './list.schema.js';
import { withheldSchema } from './withheld.schema.js';

export const MAX_CODE_CHARS = 100_000;

export const statusSchema = z.enum([
  'queued',
  'running',
  'waiting_approval',
  'waiting_input',
  'in_doubt',
  'succeeded',
  'failed',
  'cancelled',
]);
export type Status = z.infer<typeof statusSchema>;

export function hasEnded(status: Status): boolean {
  return status === 'succeeded' || status === 'failed' || status === 'cancelled';
}

export const waitQuerySchema = z.strictObject({
  wait: z.stringbool().default(true).describe('With false, answer at once instead of at the end'),
});
export type WaitQuery = z.infer<typeof waitQuerySchema>;

export const failureSchema = z.object({
  code: z.string(),
  message: z.string(),
  line: z.int().optional(),
  traceback: z.string().optional(),
  hints: z.array(z.string()).optional(),
});
export type Failure = z.infer<typeof failureSchema>;

export const dryRunSchema = z.boolean().default(false).describe('Show the writes, and send none');

export const newCellSchema = z.strictObject({
  dryRun: dryRunSchema,
  language: z
    .string()
    .max(40)
    // Checked against the agent's languages, so that a refusal can name those.
    .meta({ enum: ['python', 'javascript', 'typescript'] })
    .optional()
    .describe("python, javascript or typescript. By default, the first of the agent's languages"),
  code: z.string().max(MAX_CODE_CHARS, `is over the limit of ${MAX_CODE_CHARS} characters`),
});
export type NewCell = z.infer<typeof newCellSchema>;

export const artifactSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  mediaType: z.string(),
  size: z.int().optional(),
  summary: z.string().optional().describe('All that the model is told of it'),
});
export type Artifact = z.infer<typeof artifactSchema>;

export const cellSchema = z.object({
  id: z.uuid(),
  sessionId: z.uuid(),
  runId: z.uuid().optional(),
  status: statusSchema,
  language: z.string(),
  code: z.string(),
  stdout: z.string(),
  stderr: z.string(),
  value: z.unknown().describe('The last expression as JSON, or null'),
  valueText: z.string().optional().describe('The last expression as the language prints it'),
  valueColumns: z
    .array(z.string())
    .optional()
    .describe("The order of a table's columns, if some are named by numbers, which JSON moves"),
  error: failureSchema.optional(),
  notices: z.array(z.string()).describe('What happened to the session before this cell ran'),
  facts: z.array(cellFactSchema).describe('What bx saw of its lists, columns and failures'),
  artifacts: z.array(artifactSchema),
  approvalId: z.uuid().optional().describe('The request that it waits for'),
  requests: z.array(inputRequestSchema).optional().describe('The answers that it waits for'),
  changes: z.array(changeSchema).describe('Its writes, and what became of each'),
  durationMs: z.number(),
  withheld: withheldSchema.optional(),
});
export type Cell = z.infer<typeof cellSchema>;

export const cellQuerySchema = listQuerySchema.extend({
  byHand: z.stringbool().optional().describe('With true, leaves out the cells of runs'),
});
export type CellQuery = z.infer<typeof cellQuerySchema>;

export type OutputStream = 'stdout' | 'stderr';
export type Printed = Record<OutputStream, string>;

/** Text that a running cell has printed. `offset` counts the UTF-16 units of its stream before it. */
export interface CellOutput {
  type: 'cell.output';
  cellId: string;
  stream: OutputStream;
  offset: number;
  text: string;
}

export type CellEvent = CellOutput | { type: 'cell.waiting' | 'cell.finished'; cell: Cell };

/** What running a cell adds to it. */
export type CellResult = Pick<
  Cell,
  'stdout' | 'stderr' | 'value' | 'valueText' | 'error' | 'notices' | 'artifacts' | 'durationMs'
> &
  Partial<Pick<Cell, 'facts' | 'valueColumns'>>;

export function emptyResult(error?: Failure): CellResult {
  return { stdout: '', stderr: '', value: null, error, notices: [], artifacts: [], durationMs: 0 };
}

export function statusOfOutcome(error: Failure | undefined): Status {
  if (!error) return 'succeeded';
  return error.code === 'cancelled' ? 'cancelled' : 'failed';
}
