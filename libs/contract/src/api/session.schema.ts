import { z } from 'zod';

export const agentNameSchema = z.string().min(1).max(200);

export const newSessionSchema = z.strictObject({ agent: agentNameSchema });

export const forkSchema = z
  .strictObject({
    cellId: z.uuid().optional().describe('Start after this cell, not after the last'),
  })
  .default({});

export const sessionSchema = z.object({
  id: z.uuid(),
  agent: z.string(),
  subject: z.string(),
  status: z.enum(['active', 'ended']),
  endReason: z.string().optional(),
  createdAt: z.iso.datetime(),
});
export type Session = z.infer<typeof sessionSchema>;
