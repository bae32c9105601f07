import { z } from 'zod';
import { listQuerySchema } from './list.schema.js';

const filterText = z
  .string()
  .max(300)
  .regex(/^[^\0]*$/, 'contains a NUL character');

/** A form sends its empty fields too, and they filter nothing. */
const filterId = z.preprocess((value) => (value === '' ? undefined : value), z.uuid().optional());

export const auditQuerySchema = listQuerySchema.extend({
  sessionId: filterId.optional(),
  runId: filterId.optional(),
  cellId: filterId.optional(),
  callId: filterId.optional(),
  operation: filterText.optional(),
  kind: filterText.optional(),
  subject: filterText.optional(),
  outcome: filterText.optional(),
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;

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
  hash: z.string(),
});
export type AuditRecord = z.infer<typeof auditRecordSchema>;

export const verificationSchema = z.object({
  ok: z.boolean(),
  records: z.int().describe('Records found intact'),
  head: z.string().optional().describe('Hash of the last intact record'),
  firstBroken: z.int().optional().describe('Sequence number at which the chain breaks'),
  reason: z.string().optional(),
});
export type Verification = z.infer<typeof verificationSchema>;
