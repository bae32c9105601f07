import { z } from 'zod';
import { maskSettings } from './masks.schema.js';
import { rowRuleSchema } from './row-rule.schema.js';
import { patterns } from './scalars.schema.js';

export const roleSchema = z.strictObject({
  read: patterns
    .default([])
    .describe('Patterns of the reads that it allows, such as `erp.*` or `erp.get_order*`'),
  write: patterns.default([]).describe('Writes that need approval'),
  writeUnattended: patterns
    .default([])
    .describe('Writes that go out at once, unless an approval rule applies'),
  rows: z
    .array(rowRuleSchema)
    .default([])
    .describe("Which records it may see and change. All of one role's rules must hold"),
  actFor: z
    .array(z.string().regex(/^(\*[^*]*|[^*]+)$/, 'must be a subject, *, or like *@example.com'))
    .optional()
    .describe('Whom its holder may name in `onBehalfOf`: subjects, `*@example.com` or `*`'),
  ...maskSettings,
});
export type RoleConfig = z.infer<typeof roleSchema>;
