import { z } from 'zod';
import { flag, patterns, whole } from './scalars.schema.js';

const WEEK_MS = 7 * 86_400_000;

const ruleSchema = z.strictObject({
  name: z
    .string()
    .min(1)
    .max(200)
    .describe('Shown to the approver. A running total is kept under it'),
  operations: patterns.describe(
    'Patterns of the writes that it applies to, unattended ones included',
  ),
  when: z
    .string()
    .optional()
    .describe(
      'CEL over `args`, `total`, `operation` and `user`. Left out, the rule always applies',
    ),
  total: z
    .strictObject({
      of: z.string().describe('CEL for the amount that each write adds'),
      per: z
        .enum(['run', 'day'])
        .describe('For each run with its scripts and subagents, or for each person and UTC day'),
    })
    .optional()
    .describe(
      'A running total for `when` to test. It includes this write, counts negative amounts as positive, and drops writes known not to be applied. Cells outside a run count towards their session',
    ),
  role: z.string().default('approver').describe('Who may approve'),
  people: whole(1, 10).default(1).describe('How many of them must'),
});
export type ApprovalRule = z.infer<typeof ruleSchema>;

export const approvalsSchema = z.strictObject({
  expireMs: whole(100, 52 * WEEK_MS)
    .default(WEEK_MS)
    .describe('How long a request stays open'),
  holdMs: whole(0, WEEK_MS)
    .optional()
    .describe('The longest that a waiting cell keeps its sandbox; by default, while there is room'),
  rehearsalMs: whole(0, 3_600_000)
    .default(120_000)
    .describe('The longest that a request waits for its rehearsal. 0 turns rehearsals off'),
  keysCountAsTheirMaker: flag
    .default(false)
    .describe('Counts all keys with one maker as one person'),
  rules: z
    .array(ruleSchema)
    .refine(
      (rules) => new Set(rules.map(({ name }) => name)).size === rules.length,
      'must have different names',
    )
    .default([])
    .describe('Which writes need whose approval'),
});
export type ApprovalsConfig = z.infer<typeof approvalsSchema>;
