import { z } from 'zod';
import { limitsSchema } from './limits.schema.js';
import { flag, patterns, section } from './scalars.schema.js';

const scannerRules = z.strictObject({
  enabled: flag.default(true),
  imports: z.array(z.string()).default([]),
  denyImports: z.array(z.string()).default([]),
  allow: z.array(z.string()).default([]),
});

export const agentSchema = z.strictObject({
  model: z.string().optional(),
  instructions: z.preprocess((value) => value ?? '', z.string()).default(''),
  allow: patterns.optional(),
  scanner: section(
    z.preprocess((value) => (typeof value === 'object' ? value : { enabled: value }), scannerRules),
  ),
  state: z.enum(['thread', 'turn', 'call']).default('thread'),
  limits: section(limitsSchema),
});
export type AgentConfig = z.infer<typeof agentSchema>;
