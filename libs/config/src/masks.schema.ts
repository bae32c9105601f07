import { z } from 'zod';
import { fieldName, patterns, section } from './scalars.schema.js';

const maskKindSchema = z.enum(['partial', 'token', 'redact']);
export type MaskKind = z.infer<typeof maskKindSchema>;

/** Fields that share a `token` name are one kind, and take each other's tokens. */
const maskSettingSchema = z.union([maskKindSchema, z.strictObject({ token: fieldName })], {
  error: 'must be one of: partial, token, redact, { token: KIND }',
});
export type MaskSetting = z.infer<typeof maskSettingSchema>;

const textPatternSchema = z.enum(['email', 'phone', 'card', 'iban', 'cn_id', 'cn_mobile']);
export type TextPattern = z.infer<typeof textPatternSchema>;

/** The keys of a role that say which values it may not see. */
export const maskSettings = {
  mask: section(z.record(fieldName, maskSettingSchema)).describe(
    'By field name: `redact`, `partial`, `token` or `{ token: KIND }`. The mask with the exact name wins over a related one',
  ),
  maskExcept: z
    .array(fieldName)
    .default([])
    .describe("Fields that this role's masks catch wrongly. Other roles' masks still apply"),
  maskText: section(z.partialRecord(textPatternSchema, maskKindSchema)).describe(
    'By pattern: `email`, `phone`, `card` and `iban` (with a valid checksum), or the Chinese `cn_id` and `cn_mobile`',
  ),
  unmaskable: patterns
    .default([])
    .describe('Operations whose files and plain text are released unchecked'),
};
