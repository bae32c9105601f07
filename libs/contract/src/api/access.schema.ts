import { z } from 'zod';
import { catalogEntrySchema, catalogQuerySchema } from './catalog.schema.js';

export const accessSchema = z.object({
  operations: z
    .object({ read: z.int(), unattended: z.int(), approval: z.int(), denied: z.int() })
    .describe('How many operations have each kind of access'),
  masks: z.array(z.object({ field: z.string(), kind: z.string() })),
  maskExceptions: z
    .array(z.object({ role: z.string(), fields: z.array(z.string()) }))
    .describe("Each lifts only its own role's masks"),
  textMasks: z.array(z.object({ pattern: z.string(), kind: z.string() })),
  rows: z.array(
    z.object({
      role: z.string(),
      operations: z.array(z.string()),
      where: z.string().optional(),
      via: z.object({ field: z.string(), operation: z.string() }).optional(),
    }),
  ),
  confidential: z
    .array(z.object({ operations: z.array(z.string()), notTo: z.array(z.string()) }))
    .describe('What is denied once one of these, which the roles may use, has been read'),
});
export type Access = z.infer<typeof accessSchema>;

export const operationAccessQuerySchema = catalogQuerySchema.omit({ denied: true }).extend({
  access: catalogEntrySchema.shape.access.optional().describe('By default, all but `denied`'),
});
export type OperationAccessQuery = z.infer<typeof operationAccessQuerySchema>;

export const operationAccessSchema = catalogEntrySchema
  .pick({ name: true, summary: true, effect: true, access: true, masks: true, rows: true })
  .extend({
    tables: z
      .array(z.object({ name: z.string(), role: z.string(), isDenied: z.boolean() }))
      .describe("Those of a query's tables that row rules filter or deny"),
    approvalRules: z.array(z.string()).describe('The rules that may ask for approval of a write'),
    flows: z
      .object({
        untrusted: z
          .object({
            extent: z.enum(['whole', 'fields', 'by_name']),
            fields: z.array(z.string()),
            trusted: z.array(z.string()),
          })
          .describe('What an outsider may have written in its result'),
        destinations: z
          .array(z.string())
          .describe('The arguments that say where money or data goes'),
        notTo: z.array(z.string()).describe('What is denied once it has been read'),
      })
      .optional()
      .describe('Absent if it is denied'),
  });
export type OperationAccess = z.infer<typeof operationAccessSchema>;
