import { z } from 'zod';
import { listQuerySchema } from './list.schema.js';
import { agentNameSchema } from './session.schema.js';

export const catalogViewSchema = z.strictObject({
  agent: agentNameSchema.optional().describe("Apply this agent's rules as well as the caller's"),
  role: z
    .string()
    .min(1)
    .max(1000)
    .optional()
    .describe("Use these roles, separated by commas, for the caller's. For admins and auditors"),
});
export type CatalogView = z.infer<typeof catalogViewSchema>;

export const operationParamsSchema = z.object({ name: z.string().max(300) });

export const catalogQuerySchema = listQuerySchema.extend({
  ...catalogViewSchema.shape,
  q: z.string().max(500).optional().describe('Words to search for'),
  denied: z
    .stringbool()
    .optional()
    .describe('Also list what may not be used. For admins and auditors'),
});
export type CatalogQuery = z.infer<typeof catalogQuerySchema>;

export const catalogItemSchema = z.object({
  name: z.string(),
  summary: z.string(),
  effect: z.enum(['read', 'write']),
  signature: z.string(),
  access: z.enum(['read', 'unattended', 'approval', 'denied']),
});
export type CatalogItem = z.infer<typeof catalogItemSchema>;

const catalogFieldSchema = z.object({
  name: z.string().describe('A dotted path, for a field within a record'),
  type: z.string(),
  required: z.boolean().optional(),
  description: z.string().optional(),
});
export type CatalogField = z.infer<typeof catalogFieldSchema>;

export const catalogEntrySchema = catalogItemSchema.extend({
  description: z.string().optional(),
  parameters: z.array(catalogFieldSchema),
  returns: z.object({
    list: z.boolean(),
    type: z.string().optional(),
    fields: z.array(catalogFieldSchema),
  }),
  text: z
    .object({ python: z.string(), javascript: z.string() })
    .describe('What bx.describe prints'),
  reasons: z.array(z.string()).describe('Why the access is what it is'),
  masks: z.array(z.object({ path: z.string(), kind: z.string(), role: z.string() })),
  textMasks: z.array(z.object({ pattern: z.string(), kind: z.string(), role: z.string() })),
  rows: z.array(z.object({ role: z.string(), rule: z.string() })).describe('The row scope'),
});
export type CatalogEntry = z.infer<typeof catalogEntrySchema>;

export const stubsSchema = z.object({
  files: z.array(z.object({ name: z.string(), text: z.string() })),
});
export type Stubs = z.infer<typeof stubsSchema>;

export const roleSchema = z.object({ name: z.string() });
export type Role = z.infer<typeof roleSchema>;

export const agentSchema = z.object({ name: z.string(), languages: z.array(z.string()) });
export type Agent = z.infer<typeof agentSchema>;
