import { z } from 'zod';
import { subjectSchema } from './key.schema.js';
import { listQuerySchema } from './list.schema.js';

export const grantSchema = z.object({
  id: z.uuid(),
  connector: z.string(),
  subject: z.string(),
  scope: z.string().optional().describe('What bx asked for'),
  grantedAt: z.iso.datetime(),
});
export type Grant = z.infer<typeof grantSchema>;

export const grantQuerySchema = listQuerySchema.extend({
  subject: subjectSchema.optional().describe("Someone else's, for admins"),
});
export type GrantQuery = z.infer<typeof grantQuerySchema>;

/** Providers add parameters of their own. */
export const grantAnswerSchema = z.object({
  state: z.string().max(2000),
  code: z.string().max(8000).optional(),
  error: z.string().max(200).optional(),
});
export type GrantAnswer = z.infer<typeof grantAnswerSchema>;
