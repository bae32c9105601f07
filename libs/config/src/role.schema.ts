import { z } from 'zod';
import { patterns, section } from './scalars.schema.js';

const maskKindSchema = z.enum(['partial', 'token', 'redact']);
export type MaskKind = z.infer<typeof maskKindSchema>;

const maskedField = z
  .string()
  .regex(/^[^*[\]$]+$/, 'must be a field name, or a dotted path without wildcards');

export const roleSchema = z.strictObject({
  read: patterns.default([]),
  write: patterns.default([]),
  writeUnattended: patterns.default([]),
  mask: section(z.record(maskedField, maskKindSchema)),
});
export type RoleConfig = z.infer<typeof roleSchema>;
