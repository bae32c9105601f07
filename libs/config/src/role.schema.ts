import { z } from 'zod';
import { maskSettings } from './masks.schema.js';
import { rowRuleSchema } from './row-rule.schema.js';
import { patterns } from './scalars.schema.js';

export const roleSchema = z.strictObject({
  read: patterns.default([]),
  write: patterns.default([]),
  writeUnattended: patterns.default([]),
  rows: z.array(rowRuleSchema).default([]),
  ...maskSettings,
});
export type RoleConfig = z.infer<typeof roleSchema>;
