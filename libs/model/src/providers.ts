import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { ModelConfig } from '@bx/config';
import type { LanguageModel } from 'ai';
import { streamsOnly } from './streams-only.js';

const ANTHROPIC_URL = 'https://api.anthropic.com';

export function serverOf({ baseUrl }: ModelConfig): URL {
  return new URL(baseUrl ?? ANTHROPIC_URL);
}

export function createLanguageModel(config: ModelConfig): LanguageModel {
  const server = serverOf(config);
  const apiKey = config.apiKey ?? '';
  const fetch = streamsOnly(withExtraBody(config.extraBody), server);

  if (config.provider === 'anthropic') {
    const baseURL = server.pathname === '/' ? `${server.origin}/v1` : server.href;
    return createAnthropic({ baseURL, apiKey, fetch })(config.model);
  }
  return createOpenAICompatible({
    name: 'server',
    baseURL: server.href,
    apiKey,
    fetch,
    includeUsage: true,
    // OpenAI's reasoning models refuse the name that every other server expects.
    transformRequestBody: ({ max_tokens, ...body }: Record<string, unknown>) =>
      server.hostname === 'api.openai.com'
        ? { ...body, max_completion_tokens: max_tokens }
        : { ...body, max_tokens },
  })(config.model);
}

function withExtraBody(extra: ModelConfig['extraBody']): typeof fetch {
  if (!extra) return fetch;
  return (url, init) => {
    const body = JSON.stringify({ ...JSON.parse(init?.body as string), ...extra });
    return fetch(url, { ...init, body });
  };
}
