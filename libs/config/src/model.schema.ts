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
  input: perMillionTokens.describe('The price of input'),
  output: perMillionTokens.describe('The price of output'),
  cachedInput: perMillionTokens
    .optional()
    .describe('Input that was read from the cache; by default as `input`'),
  cacheWrite: perMillionTokens
    .optional()
    .describe('Input that was written to the cache; by default as `input`'),
});

export const modelSchema = z
  .strictObject({
    provider: z
      .enum(PROVIDERS)
      .default('openai-compatible')
      .describe('Which API the server speaks'),
    baseUrl: httpUrl
      .optional()
      .describe(
        'Required for `openai-compatible` and `azure`. Its query is sent with each request',
      ),
    model: z.string().min(1).describe("The model's name; on Azure, the deployment's"),
    apiKey: z
      .union([z.literal(''), headerSecret])
      .nullish()
      .describe("Without it, Bedrock uses the AWS SDK's usual credentials"),
    headers: section(
      z.record(
        headerName,
        z.preprocess((value) => (typeof value === 'number' ? String(value) : value), headerSecret),
      ),
    ).describe('Sent with each request'),
    region: z
      .string()
      .regex(/^[a-z\d-]+$/, 'must be an AWS region, such as eu-central-1')
      .optional()
      .describe('For Bedrock; by default `AWS_REGION`'),
    fallback: z
      .string()
      .optional()
      .describe(
        'A model with the same `actions`, for when this one is down or out of quota. It takes over until the run ends or waits for a person. A refusal, such as a wrong key, fails the run instead, because a fallback would hide the mistake',
      ),
    actions: z
      .enum(['tool', 'fence'])
      .default('tool')
      .describe(
        'How the model gives code. Use `fence` for a server without tool calls: bx then runs fenced blocks and `<code>` blocks. It never runs reasoning, even in `<think>` tags',
      ),
    coaching: flag
      .default(false)
      .describe(
        'Adds examples and cues that small models need, and that would distract larger ones',
      ),
    maxOutputTokens: whole(16, 1_000_000)
      .optional()
      .describe(
        'Includes reasoning; a reply that reaches it is not run. By default a quarter of `contextTokens`, from 4096 to 32000',
      ),
    contextTokens: whole(1024, 100_000_000)
      .default(128_000)
      .describe('What the server can hold. Longer conversations are compacted'),
    temperature: decimal(0, 2).optional().describe("By default the server's"),
    timeoutMs: whole(100, DAY_MS)
      .default(300_000)
      .describe('The longest silence before or within a reply. At most 300 s applies'),
    retries: whole(0, 10)
      .default(3)
      .describe(
        'After 408, 409, 424, 429, 5xx or a broken stream. Honours `Retry-After` up to 60 s',
      ),
    prices: pricesSchema
      .optional()
      .describe("For a million tokens. They give a run's `usage.cost`"),
    extraBody: z
      .record(z.string(), z.json())
      .optional()
      .describe('Fields merged into each request, such as `reasoning: { effort: high }`'),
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
