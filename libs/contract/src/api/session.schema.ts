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

export const sessionQuerySchema = listQuerySchema.extend({ metadata: metadataFilterSchema });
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
  status: z.enum(['active', 'ended']),
  endReason: z.string().optional(),
  metadata: metadataSchema,
  createdAt: z.iso.datetime(),
  withheld: withheldSchema.optional(),
});
export type Session = z.infer<typeof sessionSchema>;
