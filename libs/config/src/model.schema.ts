import { z } from 'zod';
import { DAY_MS, decimal, headerSecret, httpUrl, whole } from './scalars.schema.js';

export const modelSchema = z
  .strictObject({
    provider: z.enum(['openai-compatible', 'anthropic']).default('openai-compatible'),
    baseUrl: httpUrl.optional(),
    model: z.string().min(1),
    apiKey: z.union([z.literal(''), headerSecret]).nullish(),
    actions: z.enum(['tool', 'fence']).default('tool'),
    maxOutputTokens: whole(16, 1_000_000).default(4096),
    /** What the server can hold of a prompt and its reply. Longer conversations are compacted. */
    contextTokens: whole(1024, 100_000_000).default(128_000),
    temperature: decimal(0, 2).optional(),
    /** The longest silence before the reply starts, or within it. */
    timeoutMs: whole(100, DAY_MS).default(120_000),
    retries: whole(0, 10).default(3),
    extraBody: z.record(z.string(), z.json()).optional(),
  })
  .refine((model) => model.baseUrl || model.provider === 'anthropic', {
    path: ['baseUrl'],
    error: 'is required for an OpenAI-compatible server',
  });
export type ModelConfig = z.infer<typeof modelSchema>;
