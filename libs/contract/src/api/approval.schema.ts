import { z } from 'zod';
import { doubtSchema } from './doubt.schema.js';
import { listQuerySchema } from './list.schema.js';
import { withheldSchema } from './withheld.schema.js';

const comment = z.string().max(2000, 'is over the limit of 2000 characters').optional();

const keyMadeBy = z
  .array(z.string())
  .optional()
  .describe('Who made the key that was used. They count as the same person');

export const changeSchema = z.object({
  callId: z.uuid(),
  operation: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  before: z.unknown().optional().describe('The record as it was read, where a read shows it'),
  after: z.unknown().optional().describe('The record with this write applied; null if deleted'),
  status: z
    .enum(['pending', 'sending', 'applied', 'repeated', 'failed', 'not_sent', 'dry_run'])
    .describe('`repeated`: answered by the same write of a failed cell, and not sent again'),
  struck: z.boolean().optional().describe('An approver struck it out, so it is never sent'),
  irreversible: z.boolean().optional().describe('bx has no way to undo it'),
  undoes: z.array(z.uuid()).optional().describe('The writes that it takes back, by `callId`'),
  doubts: z.array(doubtSchema).optional().describe('Its destinations that nothing vouches for'),
});
export type Change = z.infer<typeof changeSchema>;

const requirementSchema = z.object({ role: z.string(), people: z.int(), reason: z.string() });
export type Requirement = z.infer<typeof requirementSchema>;

const recordedDecisionSchema = z.object({
  subject: z.string(),
  roles: z.array(z.string()),
  keyId: z.uuid().optional(),
  keyMadeBy,
  verdict: z.enum(['approved', 'rejected', 'happened', 'resend']),
  comment: z.string().optional(),
  struck: z.array(z.uuid()).optional().describe('The writes that they struck out, by `callId`'),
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

const writeFailureSchema = z.object({
  code: z
    .string()
    .describe(
      "The call's error code; or `other_write_failed`, or `not_reached` if the code never made it",
    ),
  message: z.string().optional().describe('Absent if the records are withheld from the viewer'),
  status: z.int().optional().describe("The business system's HTTP status"),
});
export type WriteFailure = z.infer<typeof writeFailureSchema>;

const reviewedChangeSchema = changeSchema.extend({
  failure: writeFailureSchema.optional().describe('Why it was not applied, though people agreed'),
  isRead: z.boolean().optional().describe('It is a read that can carry data out'),
  hiddenFields: z
    .array(z.string())
    .optional()
    .describe("Fields that this write changes, and the viewer's masks hide"),
  outOfScope: z
    .boolean()
    .optional()
    .describe("The record is outside the viewer's rows, so nothing of it is shown"),
});
export type ReviewedChange = z.infer<typeof reviewedChangeSchema>;

const viewerSchema = z.object({
  mayApprove: z.boolean().describe('For a write in doubt: may settle it'),
  mayReject: z.boolean().describe('Rejecting needs no sight of the changed fields'),
  obstacle: z
    .enum(['own_request', 'role', 'already_decided', 'hidden_fields', 'hidden_rows'])
    .optional()
    .describe('Why the viewer may not approve'),
  hiddenFields: z.array(z.string()).describe("Changed fields that the viewer's masks hide"),
});
export type ApprovalViewer = z.infer<typeof viewerSchema>;

export const rehearsedOutputSchema = z.object({
  stdout: z.string(),
  stderr: z.string(),
  valueText: z.string().optional().describe('The last expression as the language prints it'),
  error: z.string().optional().describe('The error that ended the rehearsal'),
});
export type RehearsedOutput = z.infer<typeof rehearsedOutputSchema>;

export const approvalSchema = z.object({
  id: z.uuid(),
  kind: z.enum(['write', 'in_doubt']),
  status: approvalStatusSchema,
  subject: z.string().describe('Who asked'),
  onBehalfOf: z.string().optional().describe('For whom. Neither of the two may decide'),
  keyMadeBy,
  agent: z.string(),
  sessionId: z.uuid(),
  runId: z.uuid().optional(),
  cellId: z.uuid(),
  operation: z.string().describe('`changes` for a change set; otherwise that of the first write'),
  arguments: z.record(z.string(), z.unknown()).optional(),
  reason: z.string().optional().describe('What the code said a change set is for'),
  changes: z.array(reviewedChangeSchema).describe("Under the viewer's masks; empty if `brief`"),
  changeCount: z.int(),
  tally: z
    .partialRecord(z.enum([...changeSchema.shape.status.options, 'struck']), z.int())
    .describe(
      'How many of its writes have each status. One that is struck out counts only as that',
    ),
  nextId: z.uuid().optional().describe('A later request, for which its unfinished writes now wait'),
  moreMayFollow: z
    .boolean()
    .optional()
    .describe('The rehearsal stopped before the end of the cell, which may ask again'),
  output: rehearsedOutputSchema
    .optional()
    .describe('What the code printed in its rehearsal; absent if `brief`'),
  viewer: viewerSchema.optional().describe('What the caller may do with it; absent if `brief`'),
  code: z.string(),
  goal: z.string().optional(),
  requirements: z.array(requirementSchema),
  decisions: z.array(recordedDecisionSchema),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().optional(),
  withheld: withheldSchema.optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

export const approvalQuerySchema = listQuerySchema.extend({
  status: approvalStatusSchema.optional(),
  order: z.enum(['oldest', 'newest']).optional(),
  brief: z.enum(['true', 'false']).optional().describe('Leaves out the arguments and changes'),
});
export type ApprovalQuery = z.infer<typeof approvalQuerySchema>;

export const decisionSchema = z.strictObject({
  approve: z.boolean(),
  strike: z
    .array(z.uuid())
    .optional()
    .describe('With an approval: the writes that are not to be sent, by `callId`'),
  comment,
});
export type Decision = z.infer<typeof decisionSchema>;

export const settlementSchema = z.strictObject({
  outcome: z.enum(['happened', 'resend']),
  comment,
});
export type Settlement = z.infer<typeof settlementSchema>;
