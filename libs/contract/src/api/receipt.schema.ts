import { z } from 'zod';
import { approvalSchema } from './approval.schema.js';
import { chainPositionSchema, signatureSchema } from './audit.schema.js';
import { cellSchema } from './cell.schema.js';
import { fileNameSchema } from './file.schema.js';
import { runSummarySchema } from './run.schema.js';

export const MAX_RECEIPT_BYTES = 64 * 1024 * 1024;

const receiptCallSchema = z.object({
  id: z.uuid(),
  parentId: z.uuid().optional().describe('The change set that this write belongs to'),
  operation: z.string(),
  kind: z.string(),
  state: z.string(),
  arguments: z.unknown().optional(),
  reason: z.string().optional(),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
  matchKey: z.string().describe('A hash of the operation and its arguments'),
  occurrence: z.int().describe('How many identical calls the cell had made before'),
  chunks: z.array(z.array(z.unknown())).describe("A long list's rows, ahead of its result"),
  result: z.unknown().optional().describe('As the code got it, masked'),
  error: z
    .object({
      code: z.string(),
      message: z.string(),
      details: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
});
export type ReceiptCall = z.infer<typeof receiptCallSchema>;

const receiptApprovalSchema = approvalSchema
  .pick({
    id: true,
    kind: true,
    status: true,
    requirements: true,
    decisions: true,
    createdAt: true,
  })
  .extend({ callId: z.uuid() });
export type ReceiptApproval = z.infer<typeof receiptApprovalSchema>;

const receiptCellSchema = cellSchema
  .pick({
    id: true,
    sessionId: true,
    runId: true,
    status: true,
    language: true,
    code: true,
    stdout: true,
    stderr: true,
    value: true,
    valueText: true,
    error: true,
    notices: true,
  })
  .extend({
    number: z.int(),
    parentId: z.uuid().optional().describe('The cell whose variables this one started with'),
    completed: z.boolean().describe('It ran to its end, or raised; it was not refused or killed'),
    seed: z.string(),
    clock: z.object({ readings: z.int(), tape: z.string() }).optional(),
    fileIds: z.array(z.uuid()).optional().describe('The uploads that it could read'),
    artifacts: z.array(z.object({ name: z.string(), mediaType: z.string(), sha256: z.string() })),
    calls: z.array(receiptCallSchema).describe('In the order in which they finished'),
    approvals: z.array(receiptApprovalSchema),
  });
export type ReceiptCell = z.infer<typeof receiptCellSchema>;

const allowanceSchema = z.object({ timeoutMs: z.int().positive(), memoryMb: z.int().positive() });
const javascriptLimitsSchema = allowanceSchema.extend({
  stackKb: z.int().min(64).max(512),
  captureConsole: z.boolean(),
});

export const receiptSchema = z.object({
  type: z.literal('bx.receipt'),
  format: z.literal(1),
  tenant: z.string(),
  at: z.iso.datetime(),
  version: z.string().describe('Of the bx that exported it'),
  audit: chainPositionSchema.describe('Where the audit chain stood'),
  // Earlier receipts lack these.
  run: runSummarySchema.partial({ figures: true, dryRun: true }),
  limits: allowanceSchema.extend({ javascript: javascriptLimitsSchema.optional() }).optional(),
  cells: z.array(receiptCellSchema).describe("The run's cells and their ancestors, oldest first"),
  files: z.array(z.object({ id: z.uuid(), name: fileNameSchema, base64: z.string() })).optional(),
  signature: signatureSchema,
});
export type Receipt = z.infer<typeof receiptSchema>;
