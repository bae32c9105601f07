import type { Provider } from './provider.js';

export const openai: Provider = {
  defaultUrl: 'https://api.openai.com/v1',

  async connect(connection, { model }) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return createOpenAI(connection).responses(model);
  },

  // Nothing is kept at OpenAI: reasoning comes back encrypted, and is sent again.
  options: ({ cacheKey }) => ({ openai: { store: false, promptCacheKey: cacheKey } }),
};
