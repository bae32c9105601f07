import { z } from 'zod';
import { patterns, section } from './scalars.schema.js';

const maskKindSchema = z.enum(['partial', 'token', 'redact']);
export type MaskKind = z.infer<typeof maskKindSchema>;

const fieldName = z
  .string()
  .regex(/^[^*[\]$]+$/, 'must be a field name, or a dotted path without wildcards')
  .regex(/[\p{L}\p{N}][^.]*$/u, 'must end in a name with a letter or a digit');

/** Fields that share a `token` name are one kind, and take each other's tokens. */
const maskSettingSchema = z.union([maskKindSchema, z.strictObject({ token: fieldName })], {
  error: 'must be one of: partial, token, redact, { token: KIND }',
});
export type MaskSetting = z.infer<typeof maskSettingSchema>;

const textPatternSchema = z.enum(['email', 'phone', 'card', 'iban', 'cn_id', 'cn_mobile']);
export type TextPattern = z.infer<typeof textPatternSchema>;

const rowRuleSchema = z.strictObject({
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

export const roleSchema = z.strictObject({
  read: patterns.default([]),
  write: patterns.default([]),
  writeUnattended: patterns.default([]),
  rows: z.array(rowRuleSchema).default([]),
  mask: section(z.record(fieldName, maskSettingSchema)),
  maskText: section(z.partialRecord(textPatternSchema, maskKindSchema)),
  /** Operations whose files and plain text are released although they cannot be checked. */
  unmaskable: patterns.default([]),
});
export type RoleConfig = z.infer<typeof roleSchema>;
