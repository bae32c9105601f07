import { z } from 'zod';

export const subjectSchema = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'must be 1 to 200 printable characters');

export const newKeySchema = z.strictObject({
  subject: subjectSchema,
  roles: z.array(z.string().max(200)).max(100),
});
export type NewKey = z.infer<typeof newKeySchema>;

export const keySchema = z.object({
  id: z.uuid(),
  subject: z.string(),
  roles: z.array(z.string()),
  source: z.enum(['config', 'api']),
  createdAt: z.iso.datetime(),
  revokedAt: z.iso.datetime().optional(),
  secret: z.string().optional().describe('Shown once, when the key is created'),
});
export type Key = z.infer<typeof keySchema>;
