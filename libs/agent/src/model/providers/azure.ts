import type { Provider } from './provider.js';

/** The portal shows several addresses for one resource, and people paste any of them. */
export const azure: Provider = {
  async connect({ baseURL = '', fetch, ...connection }, { baseUrl = '', model }) {
    const { createAzure } = await import('@ai-sdk/azure');
    // The SDK would choose the path by the host's name, and so miss a gateway or a private link.
    const at = (endpoint: string): ReturnType<typeof createAzure> =>
      createAzure({ ...connection, baseURL, fetch: (_url, init) => fetch(endpoint, init) });

    // A deployment's own address has no Responses API.
    if (baseURL.includes('/deployments/')) return at(`${baseURL}/chat/completions`).chat(model);

    const { pathname, searchParams } = new URL(baseUrl);
    const root = pathname === '/' ? `${baseURL}/openai` : baseURL;
    const isDated = /^\d/.test(searchParams.get('api-version') ?? '');
    const version = root.endsWith('/openai') && !isDated ? '/v1' : '';
    return at(`${root}${version}/responses`).responses(model);
  },

  // Chat completions keep nothing unless asked, and their older versions refuse the field.
  options: (_request, { baseUrl = '' }) => ({
    azure: { store: baseUrl.includes('/deployments/') ? undefined : false },
  }),
};
