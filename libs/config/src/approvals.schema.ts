import { z } from 'zod';
import { flag, patterns, whole } from './scalars.schema.js';

const WEEK_MS = 7 * 86_400_000;

const ruleSchema = z.strictObject({
  /** Shown to the approver, and the key under which a running total is kept. */
  name: z.string().min(1).max(200),
  operations: patterns,
  /** CEL over `args`, `total`, `operation` and `user`. Left out, the rule always applies. */
  when: z.string().optional(),
  total: z.strictObject({ of: z.string(), per: z.enum(['run', 'day']) }).optional(),
  role: z.string().default('approver'),
  people: whole(1, 10).default(1),
});
export type ApprovalRule = z.infer<typeof ruleSchema>;

export const approvalsSchema = z.strictObject({
  expireMs: whole(100, 52 * WEEK_MS).default(WEEK_MS),
  /** The longest that a waiting cell keeps its sandbox. Left out, for as long as there is room. */
  holdMs: whole(0, WEEK_MS).optional(),
  /** The longest that a request waits for its rehearsal. With 0 there is none. */
  rehearsalMs: whole(0, 3_600_000).default(120_000),
  /** Makes two keys with the same maker one person. By default only a key and its maker are. */
  keysCountAsTheirMaker: flag.default(false),
  rules: z
    .array(ruleSchema)
    .refine(
      (rules) => new Set(rules.map(({ name }) => name)).size === rules.length,
      'must have different names',
    )
    .default([]),
});
export type ApprovalsConfig = z.infer<typeof approvalsSchema>;
