import { z } from 'zod';
import { listQuerySchema } from './list.schema.js';
import { withheldSchema } from './withheld.schema.js';

const filterText = z
  .string()
  .max(300)
  .regex(/^[^\0]*$/, 'contains a NUL character');

/** A form sends its empty fields too, and they filter nothing. */
function unlessEmpty(schema: z.ZodType<string>): z.ZodOptional<z.ZodType<string | undefined>> {
  return z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
}

const filterTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: 'must be a date or a time with its zone, such as 2026-03-09 or 2026-03-09T10:00:00Z',
  })
  .refine((text) => /^[1-8]/.test(text), 'must be in the years 1000 to 8999')
  .meta({ pattern: '^[1-8]' });

export const auditFilterSchema = z.strictObject({
  from: unlessEmpty(filterTime).describe('At or after this time; a date starts at 00:00 UTC'),
  to: unlessEmpty(filterTime).describe('Before this time; a date includes that day, in UTC'),
  subject: filterText.optional(),
  onBehalfOf: filterText.optional().describe('Only the work that was done for this person'),
  agent: filterText.optional(),
  operation: filterText.optional(),
  outcome: filterText.optional(),
  kind: filterText.optional(),
  businessId: filterText
    .optional()
    .describe('The reads, writes and approvals of the record with this id, such as 4711'),
  sessionId: unlessEmpty(z.uuid()),
  runId: unlessEmpty(z.uuid()),
  cellId: unlessEmpty(z.uuid()),
  callId: unlessEmpty(z.uuid()),
});
export type AuditFilter = z.infer<typeof auditFilterSchema>;

export const auditQuerySchema = auditFilterSchema.extend({
  order: z.enum(['oldest', 'newest']).optional().describe('Which come first; oldest by default'),
  limit: listQuerySchema.shape.limit,
  cursor: unlessEmpty(
    z.string().regex(/^\d{1,15}(-\d{1,15})?$/, 'is not a nextCursor from an earlier page'),
  ),
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;

export const auditExportQuerySchema = auditFilterSchema.extend({
  format: z.enum(['csv', 'jsonl']).default('jsonl'),
});
export type AuditExportQuery = z.infer<typeof auditExportQuerySchema>;

export const auditRecordSchema = z.object({
  seq: z.int(),
  at: z.iso.datetime(),
  kind: z.string(),
  subject: z.string(),
  agent: z.string().optional(),
  sessionId: z.uuid().optional(),
  runId: z.uuid().optional(),
  cellId: z.uuid().optional(),
  callId: z.uuid().optional(),
  operation: z.string().optional(),
  outcome: z.string().optional(),
  detail: z.record(z.string(), z.unknown()).describe('Counts, codes and masked field names'),
  payload: z.unknown().optional().describe('In a list, present only up to 32 KB'),
  payloadBytes: z.int(),
  erased: z.literal(true).optional().describe('A later record says that the payload was erased'),
  withheld: withheldSchema.optional(),
  hash: z.string(),
});
export type AuditRecord = z.infer<typeof auditRecordSchema>;

/** What a cell's reader may know of a call without being an auditor: no arguments or results. */
export const callSummarySchema = z.object({
  id: z.uuid(),
  operation: z.string(),
  outcome: z.string().describe('`sending` while a write has no outcome'),
  at: z.iso.datetime().describe('When it ended'),
  durationMs: z.int().optional(),
  rows: z.int().optional(),
  masked: z.array(z.string()),
  code: z.string().optional().describe('Why it failed'),
});
export type CallSummary = z.infer<typeof callSummarySchema>;

export const verificationSchema = z.object({
  ok: z.boolean(),
  records: z.int().describe('Records found intact'),
  head: z.string().optional().describe('Hash of the last intact record'),
  firstBroken: z.int().optional().describe('Sequence number at which the chain breaks'),
  reason: z.string().optional(),
});
export type Verification = z.infer<typeof verificationSchema>;

export const signingKeySchema = z.object({
  algorithm: z.literal('Ed25519'),
  keyId: z
    .string()
    .regex(/^[\da-f]{32}$/)
    .describe("The first 16 bytes of the key's SHA-256"),
  publicKey: z
    .string()
    .regex(/^[\w-]{43}$/)
    .describe('32 bytes in base64url'),
});
export type SigningKey = z.infer<typeof signingKeySchema>;

export const signatureSchema = signingKeySchema.extend({ value: z.string() });
export type Signature = z.infer<typeof signatureSchema>;

export const chainPositionSchema = z.object({
  records: z.int().min(0),
  head: z.string().describe('Hash of the last record; empty if there is none'),
});
export type ChainPosition = z.infer<typeof chainPositionSchema>;

export const checkpointSchema = z.object({
  type: z.literal('bx.checkpoint'),
  format: z.literal(1),
  tenant: z.string(),
  at: z.iso.datetime(),
  ...chainPositionSchema.shape,
  signature: signatureSchema,
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

export const verifyQuerySchema = z
  .strictObject({
    records: z.coerce
      .number()
      .int()
      .min(0)
      .optional()
      .describe('From a saved checkpoint; needs head'),
    head: z
      .string()
      .regex(/^([\da-f]{64})?$/, 'is not a hash')
      .optional()
      .describe('From the same checkpoint'),
  })
  .refine(({ records, head }) => Boolean(records) === Boolean(head), {
    error: 'must have both records and head, or neither',
  });
export type VerifyQuery = z.infer<typeof verifyQuerySchema>;

export const erasureSchema = z.object({
  runId: z.uuid(),
  status: z
    .enum(['erased', 'pending'])
    .describe('`pending`: it will finish by itself once work has stopped and writes are settled'),
  sessionIds: z.array(z.uuid()).describe("The run's session and its forks"),
});
export type Erasure = z.infer<typeof erasureSchema>;
