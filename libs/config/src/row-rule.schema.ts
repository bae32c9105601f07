import { z } from 'zod';
import { fieldName, patterns } from './scalars.schema.js';

const viaSchema = z.strictObject({
  field: fieldName.describe("The argument, or the field of each row, that holds the parent's id"),
  operation: z
    .string()
    .regex(/^[a-z0-9_]+\.[\p{L}\p{N}_]+$/u, 'must look like erp.get_order')
    .describe('The read that shows one parent'),
  argument: fieldName
    .optional()
    .describe('The argument of that read which takes the id, where it could be one of several'),
});
export type Via = z.infer<typeof viaSchema>;

// Sessions store a hash of each rule. A new key with a default would change it, and end them all.
export const rowRuleSchema = z
  .strictObject({
    operations: patterns.min(1).describe('Patterns of the operations whose records are checked'),
    where: z.string().min(1).max(4000).optional().describe("CEL over a record's fields and `user`"),
    via: viaSchema
      .optional()
      .describe('In place of `where`: admits a record if its parent is admitted'),
    creates: patterns
      .default([])
      .describe(
        'Writes that only ever make a new record, and are judged by what they send. Not for upserts',
      ),
    nested: z
      .array(fieldName)
      .default([])
      .describe(
        'Fields whose objects are always checked, even without the fields that `where` reads',
      ),
    ignore: z
      .array(fieldName)
      .default([])
      .describe('Fields that hold something else, such as an `address` with a `region` of its own'),
    envelope: z
      .array(fieldName)
      .default([])
      .describe(
        'Fields that wrap the record, such as `Invoices`, where other data stands beside them',
      ),
    unrelated: patterns
      .optional()
      .describe('Operations that have nothing to do with these records, although they seem to'),
  })
  .refine(({ where, via }) => !where !== !via, 'must have either `where` or `via`, and not both');
export type RowRule = z.infer<typeof rowRuleSchema>;
