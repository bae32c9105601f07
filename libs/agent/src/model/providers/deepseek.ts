import type { Provider } from './provider.js';

export const deepseek: Provider = {
  defaultUrl: 'https://api.deepseek.com',

  async connect(connection, { model }) {
    const { createDeepSeek } = await import('@ai-sdk/deepseek');
    return createDeepSeek(connection)(model);
  },
};
