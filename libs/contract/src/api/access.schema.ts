import { z } from 'zod';
import { catalogEntrySchema, catalogQuerySchema } from './catalog.schema.js';

export const accessSchema = z.object({
  operations: z
    .object({ read: z.int(), unattended: z.int(), approval: z.int(), denied: z.int() })
    .describe('How many operations have each kind of access'),
  masks: z.array(
    z.object({
      role: z.string(),
      field: z.string(),
      kind: z.string(),
      except: z.array(z.string()),
    }),
  ),
  textMasks: z.array(z.object({ pattern: z.string(), kind: z.string() })),
  rows: z.array(
    z.object({
      role: z.string(),
      operations: z.array(z.string()),
      where: z.string().optional(),
      via: z.object({ field: z.string(), operation: z.string() }).optional(),
    }),
  ),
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
  });
export type OperationAccess = z.infer<typeof operationAccessSchema>;
