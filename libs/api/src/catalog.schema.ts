import { z } from 'zod';
import { listQuerySchema } from './list.schema.js';
import { agentNameSchema } from './session.schema.js';

export const catalogQuerySchema = listQuerySchema.extend({
  agent: agentNameSchema.optional().describe("Apply this agent's rules as well as the caller's"),
  q: z.string().max(500).optional().describe('Words to search for'),
});
export type CatalogQuery = z.infer<typeof catalogQuerySchema>;

export const catalogItemSchema = z.object({
  name: z.string(),
  summary: z.string(),
  effect: z.enum(['read', 'write']),
  signature: z.string(),
});
export type CatalogItem = z.infer<typeof catalogItemSchema>;

export const agentSchema = z.object({ name: z.string(), languages: z.array(z.string()) });
export type Agent = z.infer<typeof agentSchema>;
