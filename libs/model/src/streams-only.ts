import { BxError } from '@bx/errors';

/** Refuses plain JSON, which would otherwise look like a broken stream and be asked for again. */
export function streamsOnly(send: typeof fetch, server: URL): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    // Servers mislabel both kinds of answer, so the content decides.
    if (!response.ok || !(await startsAsJson(response.clone()))) return response;
    void response.body?.cancel().catch(() => undefined);
    const message = `The model server at ${server.origin} answered with plain JSON instead of a stream. It, and any gateway before it, must support \`stream: true\`.`;
    throw new BxError('model_error', message);
  };
}

async function startsAsJson({ body }: Response): Promise<boolean> {
  const reader = body?.getReader();
  const first = await reader?.read();
  // Cancelling a copy settles only when the original ends.
  void reader?.cancel().catch(() => undefined);
  return /^\s*[{[]/.test(new TextDecoder().decode(first?.value as Uint8Array | undefined));
}
