import type { Provider } from './provider.js';

const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

export const anthropic: Provider = {
  defaultUrl: 'https://api.anthropic.com/v1',

  async connect(connection, { model }) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return createAnthropic(connection)(model);
  },

  // Sessions share the system prompt's entry. The request's own moves on with the conversation.
  cacheMarks: { system: CACHED, request: CACHED },
  bindsReasoning: true,
};
