import { z } from 'zod';
import { limitsSchema } from './limits.schema.js';
import { DAY_MS, flag, patterns, section, whole } from './scalars.schema.js';

const LANGUAGES = ['python', 'javascript', 'typescript'] as const;
export type Language = (typeof LANGUAGES)[number];

const scannerRules = z.strictObject({
  enabled: flag.default(true).describe('`scanner: false` is short for `enabled: false`'),
  imports: z.array(z.string()).default([]).describe('More modules that cells may import'),
  denyImports: z.array(z.string()).default([]).describe('Modules to take off the allow-list'),
  allow: z.array(z.string()).default([]).describe('Refused names to allow, such as `eval`'),
});

/** The bounds hold for a whole tree of subagents, and are those of the agent at its root. */
const subagentRules = z.strictObject({
  enabled: flag.default(true).describe('`subagents: false` is short for `enabled: false`'),
  agents: z
    .array(z.string())
    .optional()
    .describe('The agents that it may start; by default any. `subagents: [a, b]` sets this'),
  maxDepth: whole(1, 10)
    .default(3)
    .describe('Levels of subagents. Past it, a call raises `task_limit`'),
  maxTasks: whole(1, 10_000)
    .default(500)
    .describe('Subagents in the tree. Past it, a call raises `task_limit`'),
  maxConcurrent: whole(1, 1000)
    .default(8)
    .describe(
      'Subagents at once, at each depth, so that waiting parents never block their children. The rest queue',
    ),
  maxTokens: whole(1, 1_000_000_000)
    .default(5_000_000)
    .describe("Tokens in the tree, the root's included. Past it, no subagent begins another turn"),
  holdMs: whole(0, DAY_MS)
    .optional()
    .describe('A cell gives up its sandbox when no subagent has answered for this long'),
});
export type SubagentRules = z.infer<typeof subagentRules>;

/** `scanner: false` is short for `scanner: { enabled: false }`. */
function fromSwitch(value: unknown): unknown {
  return typeof value === 'object' ? value : { enabled: value };
}

export const agentSchema = z.strictObject({
  model: z.string().optional().describe('A name in `models`; by default `default`'),
  description: z
    .string()
    .max(200)
    .optional()
    .describe('Tells other agents what to hand to this one'),
  instructions: z
    .preprocess((value) => value ?? '', z.string())
    .default('')
    .describe('Added to the system prompt'),
  systemPrompt: z
    .string()
    .regex(/\S/, 'is empty')
    .optional()
    .describe(
      "Replaces the built-in prompt. `{{operations}}` and `{{today}}` (the session's first day) are filled in, and `instructions` still follow",
    ),
  toolName: z
    .string()
    .regex(/^[A-Za-z_][\w-]{0,63}$/, 'must be up to 64 ASCII letters, digits, _ and -')
    .default('execute_code')
    .describe('The name of the tool that the model is shown'),
  languages: z
    .array(z.enum(LANGUAGES))
    .min(1, 'must name at least one language')
    .transform((listed) => [
      ...new Set<Language>(listed.includes('javascript') ? [...listed, 'typescript'] : listed),
    ])
    .default([...LANGUAGES])
    .describe('Code that names no language is in the first. `javascript` brings `typescript`'),
  allow: patterns
    .optional()
    .describe("Patterns that a call must match, as well as the caller's role"),
  scanner: section(z.preprocess(fromSwitch, scannerRules)).describe(
    "The check of each cell's syntax tree",
  ),
  subagents: section(
    z.preprocess(
      (value) => (Array.isArray(value) ? { agents: value } : fromSwitch(value)),
      subagentRules,
    ),
  ).describe("The root agent's bounds hold for its whole tree"),
  mayAsk: flag.default(true).describe('Lets the model and its code ask the person a question'),
  traceFigures: flag
    .default(true)
    .describe("Looks for each number of an answer in the cells' output"),
  state: z
    .enum(['thread', 'turn', 'call'])
    .default('thread')
    .describe('Variables last for the session (`thread`), one run (`turn`) or one cell (`call`)'),
  limits: section(limitsSchema).describe('Bounds on cells and runs'),
});
export type AgentConfig = z.infer<typeof agentSchema>;
