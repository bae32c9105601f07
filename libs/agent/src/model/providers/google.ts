import type { Provider } from './provider.js';

export const google: Provider = {
  defaultUrl: 'https://generativelanguage.googleapis.com/v1beta',

  async connect(connection, { model }) {
    const { createGoogle } = await import('@ai-sdk/google');
    return createGoogle(connection)(model);
  },
};
