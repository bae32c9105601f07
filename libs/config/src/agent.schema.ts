import { z } from 'zod';
import { limitsSchema } from './limits.schema.js';
import { DAY_MS, flag, patterns, section, whole } from './scalars.schema.js';

const LANGUAGES = ['python', 'javascript', 'typescript'] as const;
export type Language = (typeof LANGUAGES)[number];

const scannerRules = z.strictObject({
  enabled: flag.default(true),
  imports: z.array(z.string()).default([]),
  denyImports: z.array(z.string()).default([]),
  allow: z.array(z.string()).default([]),
});

/** The bounds hold for a whole tree of subagents, and are those of the agent at its root. */
const subagentRules = z.strictObject({
  enabled: flag.default(true),
  /** Any of the tenant's, if left out. */
  agents: z.array(z.string()).optional(),
  maxDepth: whole(1, 10).default(3),
  maxTasks: whole(1, 10_000).default(500),
  /** At each depth, so that parents who wait never hold the places that their children need. */
  maxConcurrent: whole(1, 1000).default(8),
  maxTokens: whole(1, 1_000_000_000).default(5_000_000),
  /** The longest that a cell keeps its sandbox while none of its subagents answers. */
  holdMs: whole(0, DAY_MS).optional(),
});
export type SubagentRules = z.infer<typeof subagentRules>;

/** `scanner: false` is short for `scanner: { enabled: false }`. */
function fromSwitch(value: unknown): unknown {
  return typeof value === 'object' ? value : { enabled: value };
}

export const agentSchema = z.strictObject({
  model: z.string().optional(),
  /** Tells other agents what to hand to this one. */
  description: z.string().max(200).optional(),
  instructions: z.preprocess((value) => value ?? '', z.string()).default(''),
  /** Replaces the built-in prompt. `{{operations}}` and `{{today}}` in it are filled in. */
  systemPrompt: z.string().regex(/\S/, 'is empty').optional(),
  toolName: z
    .string()
    .regex(/^[A-Za-z_][\w-]{0,63}$/, 'must be up to 64 ASCII letters, digits, _ and -')
    .default('execute_code'),
  /** Code that names no language is in the first. JavaScript brings TypeScript with it. */
  languages: z
    .array(z.enum(LANGUAGES))
    .min(1, 'must name at least one language')
    .transform((listed) => [
      ...new Set<Language>(listed.includes('javascript') ? [...listed, 'typescript'] : listed),
    ])
    .default([...LANGUAGES]),
  allow: patterns.optional(),
  scanner: section(z.preprocess(fromSwitch, scannerRules)),
  subagents: section(
    z.preprocess(
      (value) => (Array.isArray(value) ? { agents: value } : fromSwitch(value)),
      subagentRules,
    ),
  ),
  traceFigures: flag.default(true),
  state: z.enum(['thread', 'turn', 'call']).default('thread'),
  limits: section(limitsSchema),
});
export type AgentConfig = z.infer<typeof agentSchema>;
