import { z } from 'zod';
import { subjectSchema } from './key.schema.js';
import { listQuerySchema } from './list.schema.js';
import { metadataFilterSchema, metadataSchema } from './metadata.schema.js';
import { withheldSchema } from './withheld.schema.js';

export const agentNameSchema = z.string().min(1).max(200);

export const onBehalfOfSchema = subjectSchema
  .optional()
  .describe(
    'Act for this person, with only the rights that both have. It takes a role with `actFor`',
  );

export const newSessionSchema = z.strictObject({
  agent: agentNameSchema,
  onBehalfOf: onBehalfOfSchema,
  metadata: metadataSchema,
});
export type NewSession = z.infer<typeof newSessionSchema>;

const statusSchema = z.enum(['active', 'ended']);

export const sessionQuerySchema = listQuerySchema.extend({
  metadata: metadataFilterSchema,
  subject: subjectSchema.optional(),
  status: statusSchema.optional(),
  subagents: z.stringbool().optional().describe("With false, leave out subagents' sessions"),
  titles: z.stringbool().optional().describe('With true, give each its `title`'),
});
export type SessionQuery = z.infer<typeof sessionQuerySchema>;

export const forkSchema = z
  .strictObject({
    cellId: z.uuid().optional().describe('Start after this cell, not after the last'),
  })
  .default({});

export const sessionSchema = z.object({
  id: z.uuid(),
  agent: z.string(),
  subject: z.string(),
  onBehalfOf: z.string().optional(),
  title: z.string().optional().describe('How its first goal begins, or else its first code'),
  status: statusSchema,
  endReason: z.string().optional(),
  metadata: metadataSchema,
  createdAt: z.iso.datetime(),
  withheld: withheldSchema.optional(),
});
export type Session = z.infer<typeof sessionSchema>;
