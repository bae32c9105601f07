import { z } from 'zod';
import { subjectSchema } from './key.schema.js';

export const agentNameSchema = z.string().min(1).max(200);

export const onBehalfOfSchema = subjectSchema
  .optional()
  .describe(
    'Act for this person, with only the rights that both have. It takes a role with `actFor`',
  );

export const newSessionSchema = z.strictObject({
  agent: agentNameSchema,
  onBehalfOf: onBehalfOfSchema,
});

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
  createdAt: z.iso.datetime(),
});
export type Session = z.infer<typeof sessionSchema>;
