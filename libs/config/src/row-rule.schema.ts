import { z } from 'zod';
import { fieldName, patterns } from './scalars.schema.js';

export const rowRuleSchema = z.strictObject({
  operations: patterns.min(1),
  /** CEL over a record's fields and `user`. */
  where: z.string().min(1).max(4000),
  /** Writes that make a new record, and so have none to check beforehand. */
  creates: patterns.default([]),
  /** Fields that hold such records in any reply, even without the fields that `where` reads. */
  nested: z.array(fieldName).default([]),
  /** Fields that hold something else, although it has the fields that `where` reads. */
  ignore: z.array(fieldName).default([]),
  /** Fields that hold the record itself, in a reply that wraps it. */
  envelope: z.array(fieldName).default([]),
});
export type RowRule = z.infer<typeof rowRuleSchema>;
