import type * as Undici from 'undici';

/** Held in a variable so that a bundler leaves it out of a browser's build. */
const UNDICI = 'undici';

let chosen: Promise<typeof fetch> | undefined;

/** `fetch` with no limit on the wait for an answer. Node's own gives up before a long run ends. */
export async function patientFetch(url: URL, init: RequestInit): Promise<Response> {
  if ('document' in globalThis) return fetch(url, init);
  return (await (chosen ??= nodeFetch()))(url, init);
}

async function nodeFetch(): Promise<typeof fetch> {
  const undici = (await import(/* @vite-ignore */ UNDICI)) as typeof Undici;
  const dispatcher = new undici.Agent({ headersTimeout: 0, connect: { timeout: 5000 } });
  const send = (url: URL, init: Undici.RequestInit): unknown =>
    undici.fetch(url, { ...init, dispatcher });
  return send as typeof fetch;
}
