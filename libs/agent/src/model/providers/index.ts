import type { ModelConfig } from '@bx/config';
import { anthropic } from './anthropic.js';
import { azure } from './azure.js';
import { bedrock } from './bedrock.js';
import { deepseek } from './deepseek.js';
import { google } from './google.js';
import { openAiCompatible } from './openai-compatible.js';
import { openai } from './openai.js';
import type { Provider } from './provider.js';

export const PROVIDERS: Record<ModelConfig['provider'], Provider> = {
  'openai-compatible': openAiCompatible,
  openai,
  azure,
  anthropic,
  google,
  bedrock,
  deepseek,
};
