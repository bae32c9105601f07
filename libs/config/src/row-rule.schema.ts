import { z } from 'zod';
import { fieldName, patterns } from './scalars.schema.js';

const viaSchema = z.strictObject({
  /** The argument, or the field of each row, that holds the parent's id. */
  field: fieldName,
  /** The read that shows one parent. */
  operation: z.string().regex(/^[a-z0-9_]+\.[\p{L}\p{N}_]+$/u, 'must look like erp.get_order'),
  /** The argument of that read which takes the id, where it could be one of several. */
  argument: fieldName.optional(),
});
export type Via = z.infer<typeof viaSchema>;

// Sessions store a hash of each rule. A new key with a default would change it, and end them all.
export const rowRuleSchema = z
  .strictObject({
    operations: patterns.min(1),
    /** CEL over a record's fields and `user`. */
    where: z.string().min(1).max(4000).optional(),
    /** A record is admitted if its parent is. */
    via: viaSchema.optional(),
    /** Writes that make a new record, and so have none to check beforehand. */
    creates: patterns.default([]),
    /** Fields that hold such records in any reply, even without the fields that `where` reads. */
    nested: z.array(fieldName).default([]),
    /** Fields that hold something else, although it looks like such a record or its id. */
    ignore: z.array(fieldName).default([]),
    /** Fields that hold the record itself, in a reply that wraps it. */
    envelope: z.array(fieldName).default([]),
    /** Operations that have nothing to do with these records, although they seem to. */
    unrelated: patterns.optional(),
  })
  .refine(({ where, via }) => !where !== !via, 'must have either `where` or `via`, and not both');
export type RowRule = z.infer<typeof rowRuleSchema>;
