import { z } from 'zod';
import {
  artifactSchema,
  type Cell,
  type CellOutput,
  cellSchema,
  dryRunSchema,
  failureSchema,
  statusSchema,
} from './cell.schema.js';
import { inputRequestSchema, jsonSchemaSchema, toolsSchema } from './input-request.schema.js';
import { listQuerySchema } from './list.schema.js';
import { metadataFilterSchema, metadataSchema } from './metadata.schema.js';
import { agentNameSchema, onBehalfOfSchema } from './session.schema.js';
import { type Withheld, withheldSchema } from './withheld.schema.js';

const MAX_GOAL_CHARS = 50_000;

const goalSchema = z
  .string()
  .max(MAX_GOAL_CHARS, `is over the limit of ${MAX_GOAL_CHARS} characters`)
  .regex(/\S/, 'is empty');

export const newRunSchema = z.strictObject({
  agent: agentNameSchema,
  goal: goalSchema,
  onBehalfOf: onBehalfOfSchema,
  sessionId: z.uuid().optional().describe("Continue this session's variables and conversation"),
  dryRun: dryRunSchema,
  metadata: metadataSchema,
  answerSchema: jsonSchemaSchema.optional().describe('A JSON Schema that the answer must fit'),
  tools: toolsSchema.optional().describe('Your own tools, which code calls as `bx.app.*`'),
});
export type NewRun = z.input<typeof newRunSchema>;

/** The arguments of `task.run`, the call by which code starts a subagent. */
export const newTaskSchema = z.strictObject({
  description: goalSchema,
  agent: agentNameSchema.nullish(),
  schema: jsonSchemaSchema.nullish(),
});

/** A form sends its empty fields too, and they filter nothing. */
function filter<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
}

const filterName = z.string().regex(/^[^\0]{1,300}$/, 'is not a name');

export const runQuerySchema = listQuerySchema.extend({
  agent: filter(filterName),
  subject: filter(filterName),
  status: filter(statusSchema),
  sessionId: filter(z.uuid()),
  metadata: metadataFilterSchema,
  parentRunId: filter(z.uuid()).describe('Only the runs that this one started'),
  subagents: filter(z.stringbool()).describe('With true, list runs that code started as well'),
});
export type RunQuery = z.infer<typeof runQuerySchema>;

export const figureSchema = z.object({
  text: z.string().describe('As the answer writes it: `answer.slice(start, end)`'),
  start: z.int().describe('In UTF-16 code units'),
  end: z.int(),
  source: z.enum(['cell', 'goal', 'instructions', 'untraced']),
  cellId: z.uuid().optional().describe('It may be a cell of an earlier run in the session'),
  sourceText: z.string().optional().describe('The number as its source writes it'),
});
export type Figure = z.infer<typeof figureSchema>;

const warningCodeSchema = z.enum([
  'untraced_figures',
  'no_second_answer',
  'prompt_truncated',
  'model_fallback',
  'erased',
]);
export type WarningCode = z.infer<typeof warningCodeSchema>;

const usageSchema = z.object({
  inputTokens: z.int().describe('Cached ones included'),
  outputTokens: z.int().describe('Reasoning included'),
  cachedInputTokens: z.int().optional().describe("Those read from the provider's cache"),
  cacheWriteTokens: z.int().optional().describe("Those written to the provider's cache"),
  cost: z.number().optional().describe('Of the turns whose model has `prices`, in their currency'),
});
export type Usage = z.infer<typeof usageSchema>;

export const runSummarySchema = z.object({
  id: z.uuid(),
  sessionId: z.uuid(),
  agent: z.string(),
  subject: z.string(),
  onBehalfOf: z.string().optional(),
  goal: z.string(),
  status: statusSchema,
  plan: z.string().optional(),
  answer: z.string().optional(),
  output: z.unknown().optional().describe("The JSON that fits answerSchema, or a script's value"),
  figures: z.array(figureSchema).describe('Each number in the answer, and where it came from'),
  error: failureSchema.optional(),
  warnings: z.array(z.string()),
  warningCodes: z.array(warningCodeSchema).optional().describe('One for each warning, in order'),
  steps: z.int().describe('Model turns so far'),
  usage: usageSchema,
  dryRun: z.boolean(),
  parent: z
    .object({ runId: z.uuid().optional(), sessionId: z.uuid(), cellId: z.uuid() })
    .optional()
    .describe('The code that started this run'),
  script: z.object({ name: z.string(), version: z.int() }).optional(),
  scheduleId: z.uuid().optional(),
  metadata: metadataSchema,
  createdAt: z.iso.datetime(),
  endedAt: z.iso.datetime().optional(),
  withheld: withheldSchema.optional(),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

const childRunSchema = runSummarySchema
  .pick({ id: true, agent: true, status: true, usage: true })
  .extend({ cellId: z.uuid(), goal: z.string().describe('Its first 200 characters') });
export type ChildRun = z.infer<typeof childRunSchema>;

export const runSchema = runSummarySchema.extend({
  cells: z.array(cellSchema),
  artifacts: z.array(artifactSchema.extend({ cellId: z.uuid() })),
  children: z.array(childRunSchema).describe('The subagents and scripts that its cells started'),
  requests: z.array(inputRequestSchema).describe('Tool calls and questions to answer'),
});
export type Run = z.infer<typeof runSchema>;

export type RunEvent =
  | { type: 'run.started'; goal: string; withheld?: Withheld }
  /** The model's words as they arrive. `text.reset` withdraws those of its step. */
  | { type: 'text'; step: number; text: string }
  | { type: 'text.reset'; step: number }
  | { type: 'plan'; plan: string }
  | { type: 'cell.started'; step: number; cellId: string; language: string; code: string }
  | (CellOutput & { step: number })
  | { type: 'cell.waiting' | 'cell.finished'; step: number; cell: Cell }
  /** The step's words were not accepted as the answer, and the model was told why. */
  | { type: 'answer.returned'; step: number; code: 'schema' | 'figures'; reason: string }
  | { type: 'compacted'; step: number }
  | { type: 'warning'; code: WarningCode; message: string }
  | { type: 'run.finished'; run: RunSummary };
