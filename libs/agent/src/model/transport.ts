import type { ModelConfig } from '@bx/config';
import { BxError, isJsonObject, type JsonObject } from '@bx/contract';
import type { Connection, Provider } from './providers/provider.js';

/** People copy a whole endpoint from a portal, and the SDK adds this part itself. */
const ENDPOINT = /\/(chat\/completions|responses|messages)$/;

export interface Wire {
  /** Edits the body that the SDK wrote. */
  edit(body: JsonObject): JsonObject;
  /** Any byte shows that the server is alive, even a ping that the SDK passes over. */
  onBytes(): void;
}

export function connectionTo(config: ModelConfig, provider: Provider, wire: Wire): Connection {
  const { apiKey, headers, extraBody = {} } = config;
  const query = URL.parse(config.baseUrl ?? '')?.searchParams ?? [];

  const send: typeof fetch = async (address, init = {}) => {
    const url = new URL(address);
    for (const [name, value] of query) url.searchParams.set(name, value);
    const written = init.body as string;
    const body = provider.signsBody
      ? written
      : JSON.stringify(merged(wire.edit(JSON.parse(written) as JsonObject), extraBody));
    // With no apiKey the SDK sends an empty one, which a gateway would take for a wrong one.
    const filled = [...new Headers(init.headers)].filter(([, value]) => !/^(Bearer)?$/.test(value));

    const response = await fetch(url, { ...init, body, headers: filled });
    wire.onBytes();
    return response.ok ? asStream(response, config, wire) : response;
  };
  return { baseURL: baseUrlOf(config, provider), apiKey: apiKey ?? '', headers, fetch: send };
}

export function serverName({ baseUrl, provider }: ModelConfig): string {
  return baseUrl ? `The model server at ${new URL(baseUrl).origin}` : `The provider ${provider}`;
}

function baseUrlOf({ baseUrl }: ModelConfig, { defaultUrl }: Provider): string | undefined {
  if (!baseUrl) return defaultUrl;
  const { origin, pathname } = new URL(baseUrl);
  const path = pathname === '/' && defaultUrl ? new URL(defaultUrl).pathname : pathname;
  return origin + path.replace(/\/+$/, '').replace(ENDPOINT, '');
}

/** `generationConfig: { thinkingConfig }` must not take the output limit away with it. */
function merged(body: JsonObject, extra: JsonObject): JsonObject {
  const entries = Object.entries(extra).map(([key, value]) => {
    const own = body[key];
    return [key, isJsonObject(own) && isJsonObject(value) ? merged(own, value) : value] as const;
  });
  return { ...body, ...Object.fromEntries(entries) };
}

/** Anything but a stream would look like one that broke, and be asked for again. */
async function asStream(response: Response, config: ModelConfig, wire: Wire): Promise<Response> {
  // Servers mislabel both kinds of answer, so the content decides.
  const start = await firstText(response.clone());
  if (!/^\s*[{[<]/.test(start)) {
    const watch = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, controller) {
        wire.onBytes();
        controller.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(watch), response);
  }

  // Some gateways refuse a request under HTTP 200.
  if (/^\s*\{\s*"error"/.test(start)) return new Response(response.body, { status: 400 });
  void response.body?.cancel().catch(() => undefined);
  const problem = start.trimStart().startsWith('<')
    ? 'a web page. Check baseUrl, and whether a gateway wants headers of its own'
    : 'plain JSON instead of a stream. It, and any gateway before it, must support `stream: true`';
  throw new BxError('model_error', `${serverName(config)} answered with ${problem}.`);
}

async function firstText({ body }: Response): Promise<string> {
  const reader = body?.getReader();
  const first = await reader?.read();
  // Cancelling a copy settles only when the original ends.
  void reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value as Uint8Array | undefined);
}
