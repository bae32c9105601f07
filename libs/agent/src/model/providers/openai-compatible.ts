import type { Provider } from './provider.js';

export const openAiCompatible: Provider = {
  async connect({ baseURL = '', ...connection }, { model }) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const settings = { ...connection, baseURL, name: 'server', includeUsage: true };
    return createOpenAICompatible(settings)(model);
  },
};
