import { z } from 'zod';
import {
  DAY_MS,
  decimal,
  flag,
  headerName,
  headerSecret,
  httpUrl,
  section,
  whole,
} from './scalars.schema.js';

const PROVIDERS = [
  'openai-compatible',
  'openai',
  'azure',
  'anthropic',
  'google',
  'bedrock',
  'deepseek',
] as const;
const WITHOUT_DEFAULT_URL = ['openai-compatible', 'azure'];

const perMillionTokens = decimal(0, 1_000_000);

const pricesSchema = z.strictObject({
  input: perMillionTokens,
  output: perMillionTokens,
  /** Each of these is the price of `input` if left out. */
  cachedInput: perMillionTokens.optional(),
  cacheWrite: perMillionTokens.optional(),
});

export const modelSchema = z
  .strictObject({
    provider: z.enum(PROVIDERS).default('openai-compatible'),
    baseUrl: httpUrl.optional(),
    model: z.string().min(1),
    apiKey: z.union([z.literal(''), headerSecret]).nullish(),
    headers: section(
      z.record(
        headerName,
        z.preprocess((value) => (typeof value === 'number' ? String(value) : value), headerSecret),
      ),
    ),
    region: z
      .string()
      .regex(/^[a-z\d-]+$/, 'must be an AWS region, such as eu-central-1')
      .optional(),
    /** Another model, for when this one is down or over its quota. */
    fallback: z.string().optional(),
    actions: z.enum(['tool', 'fence']).default('tool'),
    /** Examples and step-by-step cues, which small models need and larger ones do not. */
    coaching: flag.default(false),
    /** If left out, as much as the server takes, up to a limit that suits a reasoning model. */
    maxOutputTokens: whole(16, 1_000_000).optional(),
    /** What the server can hold of a prompt and its reply. Longer conversations are compacted. */
    contextTokens: whole(1024, 100_000_000).default(128_000),
    temperature: decimal(0, 2).optional(),
    /** The longest silence before the reply starts, or within it. */
    timeoutMs: whole(100, DAY_MS).default(300_000),
    retries: whole(0, 10).default(3),
    prices: pricesSchema.optional(),
    extraBody: z.record(z.string(), z.json()).optional(),
  })
  .superRefine(({ provider, baseUrl, region }, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (!baseUrl && WITHOUT_DEFAULT_URL.includes(provider)) {
      refuse('baseUrl', `is required with the provider ${provider}`);
    }
    if (region && provider !== 'bedrock') refuse('region', 'is only for the provider bedrock');
  });
export type ModelConfig = z.infer<typeof modelSchema>;

/** The named model, then each one's fallback in turn. */
export function withFallbacks(models: Map<string, ModelConfig>, name: string): ModelConfig[] {
  const chain = new Set<ModelConfig>();
  let model = models.get(name);
  for (; model && !chain.has(model); model = models.get(model.fallback ?? '')) chain.add(model);
  return [...chain];
}
