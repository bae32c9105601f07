import { z } from 'zod';
import { listQuerySchema } from './list.schema.js';

const comment = z.string().max(2000, 'is over the limit of 2000 characters').optional();

export const changeSchema = z.object({
  callId: z.uuid(),
  operation: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  before: z.unknown().optional().describe('The record as it was read, where a read shows it'),
  after: z.unknown().optional().describe('The record with this write applied; null if deleted'),
  status: z
    .enum(['pending', 'sending', 'applied', 'repeated', 'failed', 'not_sent', 'dry_run'])
    .describe('`repeated`: answered by the same write of a failed cell, and not sent again'),
});
export type Change = z.infer<typeof changeSchema>;

const requirementSchema = z.object({ role: z.string(), people: z.int(), reason: z.string() });
export type Requirement = z.infer<typeof requirementSchema>;

const recordedDecisionSchema = z.object({
  subject: z.string(),
  roles: z.array(z.string()),
  verdict: z.enum(['approved', 'rejected', 'happened', 'resend']),
  comment: z.string().optional(),
  at: z.iso.datetime(),
});
export type RecordedDecision = z.infer<typeof recordedDecisionSchema>;

const approvalStatusSchema = z.enum([
  'pending',
  'approved',
  'rejected',
  'expired',
  'void',
  'happened',
  'resend',
]);
export type ApprovalStatus = z.infer<typeof approvalStatusSchema>;

export const approvalSchema = z.object({
  id: z.uuid(),
  kind: z.enum(['write', 'in_doubt']),
  status: approvalStatusSchema,
  subject: z.string().describe('Who asked'),
  agent: z.string(),
  sessionId: z.uuid(),
  runId: z.uuid().optional(),
  cellId: z.uuid(),
  operation: z.string().describe('`changes` for a change set'),
  arguments: z.record(z.string(), z.unknown()).optional(),
  reason: z.string().optional().describe('What the code said a change set is for'),
  changes: z.array(changeSchema),
  code: z.string(),
  goal: z.string().optional(),
  requirements: z.array(requirementSchema),
  decisions: z.array(recordedDecisionSchema),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

export const approvalQuerySchema = listQuerySchema.extend({
  status: approvalStatusSchema.optional(),
});
export type ApprovalQuery = z.infer<typeof approvalQuerySchema>;

export const decisionSchema = z.strictObject({ approve: z.boolean(), comment });
export type Decision = z.infer<typeof decisionSchema>;

export const settlementSchema = z.strictObject({
  outcome: z.enum(['happened', 'resend']),
  comment,
});
export type Settlement = z.infer<typeof settlementSchema>;
