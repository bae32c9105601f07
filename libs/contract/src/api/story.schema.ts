import { z } from 'zod';
import { changeSchema } from './approval.schema.js';
import { auditQuerySchema, auditRecordSchema } from './audit.schema.js';
import { withheldSchema } from './withheld.schema.js';

export const storyParamsSchema = z.object({
  businessId: z
    .string()
    .max(300)
    .regex(/^[^\0]*$/, 'contains a NUL character')
    .regex(/\S/, 'is empty'),
});

export const storyQuerySchema = auditQuerySchema
  .pick({ limit: true, cursor: true })
  .extend({ reads: z.stringbool().default(true).describe('With false, leave out the reads') });
export type StoryQuery = z.infer<typeof storyQuerySchema>;

export const storyEventSchema = auditRecordSchema
  .pick({
    ...({ seq: true, at: true, subject: true, agent: true } as const),
    ...({ runId: true, cellId: true, operation: true, outcome: true } as const),
  })
  .extend({
    kind: z
      .enum(['read', 'asked', 'decided', 'write'])
      .describe('`asked` with the outcome `in_doubt`: people were asked whether a write happened'),
    onBehalfOf: z.string().optional(),
    approvalId: z.uuid().optional(),
    goal: z.string().optional().describe("The first 300 characters of its run's goal"),
    comment: z.string().optional().describe('That of a decision'),
    changes: z
      .array(changeSchema)
      .describe('The write itself, or up to 20 writes of the request that name the id'),
    withheld: withheldSchema.optional(),
  });
export type StoryEvent = z.infer<typeof storyEventSchema>;
