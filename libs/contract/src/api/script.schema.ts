import { z } from 'zod';
import { dryRunSchema, MAX_CODE_CHARS } from './cell.schema.js';
import { metadataSchema } from './metadata.schema.js';
import { agentNameSchema, onBehalfOfSchema } from './session.schema.js';
import { withheldSchema } from './withheld.schema.js';

const MAX_CELLS = 100;
const MAX_PARAMETERS = 50;
const MAX_OPERATIONS = 500;

export const scriptNameSchema = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_-]{0,63}$/u, 'must be a letter, then up to 63 letters, digits, _ or -');

const parameterSchema = z.strictObject({
  name: z.string().regex(/^\p{L}[\p{L}\p{N}_]{0,63}$/u, 'must be a name such as min_total'),
  type: z.enum(['string', 'integer', 'number', 'boolean', 'array', 'object']),
  description: z.string().max(500).optional(),
  default: z.unknown().optional().describe('Without one, the parameter is required'),
});
export type ScriptParameter = z.infer<typeof parameterSchema>;

const newParameterSchema = parameterSchema.partial({ type: true }).extend({
  replaces: z
    .unknown()
    .optional()
    .describe('The literal that it stands for. By default, the one that the code gives its name'),
  required: z.boolean().optional().describe('Do not take the replaced literal as the default'),
});
export type NewScriptParameter = z.infer<typeof newParameterSchema>;

const scriptCellSchema = z.strictObject({
  language: z.enum(['python', 'javascript', 'typescript']).default('python'),
  code: z.string().max(MAX_CODE_CHARS, `is over the limit of ${MAX_CODE_CHARS} characters`),
  dryRun: z
    .boolean()
    .optional()
    .describe('It only sets variables for later cells: its writes are never sent'),
});
export type ScriptCell = z.infer<typeof scriptCellSchema>;

export const newScriptSchema = z
  .strictObject({
    name: scriptNameSchema.describe('Saving under a name again makes its next version'),
    description: z.string().max(1000).optional().describe("By default, the run's goal"),
    runId: z.uuid().optional().describe('The successful run to save'),
    cells: z
      .array(scriptCellSchema)
      .min(1)
      .max(MAX_CELLS)
      .optional()
      .describe('Or the code itself'),
    agent: agentNameSchema.optional().describe("By default, the run's"),
    parameters: z.array(newParameterSchema).max(MAX_PARAMETERS).default([]),
    operations: z
      .array(z.string().max(200))
      .max(MAX_OPERATIONS)
      .default([])
      .describe('More that it may call, beyond those that its code names or its run called'),
  })
  .meta({ anyOf: [{ required: ['runId'] }, { required: ['agent', 'cells'] }] });
export type NewScript = z.input<typeof newScriptSchema>;
export type CheckedNewScript = z.output<typeof newScriptSchema>;

export const scriptSummarySchema = z.object({
  name: z.string(),
  version: z.int(),
  description: z.string(),
  agent: z.string(),
  subject: z.string().describe('Who saved this version'),
  runId: z.uuid().optional(),
  parameters: z.array(parameterSchema),
  operations: z.array(z.string()).describe('All that it may call'),
  createdAt: z.iso.datetime(),
  withheld: withheldSchema.optional(),
});
export type ScriptSummary = z.infer<typeof scriptSummarySchema>;

export const scriptSchema = scriptSummarySchema.extend({
  cells: z.array(scriptCellSchema).describe('Their code reads parameters from `bx_args`'),
});
export type Script = z.infer<typeof scriptSchema>;

const MAX_VERSION = 1_000_000_000;

export const scriptQuerySchema = z.strictObject({
  version: z.coerce.number().int().min(1).max(MAX_VERSION).optional(),
});
export type ScriptQuery = z.infer<typeof scriptQuerySchema>;

export const newScriptRunSchema = z
  .strictObject({
    version: z.int().min(1).max(MAX_VERSION).optional().describe('By default, the latest'),
    arguments: z.record(z.string(), z.unknown()).default({}),
    sessionId: z.uuid().optional().describe('A session that holds the files it reads'),
    onBehalfOf: onBehalfOfSchema,
    dryRun: dryRunSchema,
    metadata: metadataSchema,
  })
  .prefault({});
export type NewScriptRun = z.output<typeof newScriptRunSchema>;
