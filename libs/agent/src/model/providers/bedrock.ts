import type { defaultProvider } from '@aws-sdk/credential-provider-node';
import type { Provider } from './provider.js';

const CACHED = { amazonBedrock: { cachePoint: { type: 'default' } } };

/** One for the process, since it keeps temporary credentials until they expire. */
let awsCredentials: ReturnType<typeof defaultProvider> | undefined;

export const bedrock: Provider = {
  async connect(connection, { model, region }) {
    const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock');
    const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
    const credentialProvider = (awsCredentials ??= defaultProvider());
    return createAmazonBedrock({ ...connection, region, credentialProvider })(model);
  },

  options: (_request, { extraBody = {} }) => ({ amazonBedrock: extraBody }),
  cacheMarks: { system: CACHED, lastMessage: CACHED },
  bindsReasoning: true,
  signsBody: true,
};
