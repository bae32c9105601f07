import { rootMessageOf } from '@bx/contract';
import { load } from 'js-yaml';
import { usage } from './credentials.js';

/** Where frameworks serve their description. */
const USUAL_DOCUMENTS = [
  'openapi.json',
  'openapi.yaml',
  'swagger.json',
  'v3/api-docs',
  'v2/api-docs',
  'swagger/v1/swagger.json',
  'swagger.v1.json',
  'api/schema/',
  'api-docs',
];
const TIMEOUT_MS = 20_000;
const MAX_REDIRECTS = 3;

export type Detected =
  { kind: 'odata' | 'mcp'; url: URL } | { kind: 'openapi'; url: URL; server: URL };

/** Adds the connector's credentials to a request. */
export type Authorise = (url: URL) => Promise<{ url: URL; headers: Record<string, string> }>;

interface Answer {
  url: URL;
  status: number;
  isStream: boolean;
  text: string;
}

/** Finds out what is at an address, by GET alone, and never leaves its origin. */
export async function detectKind(url: URL, authorise: Authorise): Promise<Detected> {
  const answers: Answer[] = [];
  const ask = async (address: URL): Promise<Answer> => {
    answers.push(await get(address, authorise));
    return answers.at(-1)!;
  };

  const own = await ask(url);
  const described = openApiIn(own, new URL(url.origin));
  if (described) return described;
  if (own.isStream || /^\s*\{[^]{0,200}"jsonrpc"/.test(own.text)) return { kind: 'mcp', url };

  // The address may be a service's, or that of its $metadata or of an entity set.
  const places = /\/(\$|%24)metadata$/.test(url.pathname) ? ['..'] : ['', '..'];
  for (const service of places.map((place) => under(url, place))) {
    for (const name of url.searchParams.keys()) {
      if (name.startsWith('$')) service.searchParams.delete(name);
    }
    const { status, text } = await ask(under(service, '$metadata'));
    if (status === 200 && /<(\w+:)?Edmx\b/.test(text)) return { kind: 'odata', url: service };
  }
  if (/\/(mcp|sse)\/?$/.test(url.pathname)) return { kind: 'mcp', url };

  for (const root of url.pathname === '/' ? [url] : [url, under(url, '/')]) {
    for (const path of USUAL_DOCUMENTS) {
      const found = openApiIn(await ask(under(root, path)), root);
      if (found) return found;
    }
  }
  const refusal = answers.find(({ status }) => status === 401 || status === 403);
  if (refusal) throw needsCredentials(`${url.origin} answered HTTP ${refusal.status}`);
  throw usage(
    `Found no OpenAPI document, OData service or MCP server at ${url.href} (HTTP ${own.status}). Give the document's own address, or --mcp for an MCP server. For a system with no description, see docs/guides/connect-http.md.`,
  );
}

export function needsCredentials(problem: string): Error {
  return usage(
    `${problem}. Give or check its credentials: --token-env, or --user and --password-env.`,
  );
}

/** It keeps the query, which may name an SAP client. */
function under(base: URL, path: string): URL {
  const url = new URL(path || '.', `${base.origin}${base.pathname.replace(/\/?$/, '/')}`);
  if (!path.endsWith('/')) url.pathname = url.pathname.replace(/\/$/, '');
  url.search = base.search;
  return url;
}

async function get(url: URL, authorise: Authorise, redirects = 0): Promise<Answer> {
  const { url: address, headers } = await authorise(url);
  const accept = url.pathname.endsWith('/$metadata')
    ? 'application/xml'
    : 'application/json, text/event-stream, */*';
  try {
    const response = await fetch(address, {
      // fetch would ask for the language `*`, on which CAP's v2 adapter fails.
      headers: { accept, 'accept-language': 'en', ...headers },
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const isStream = !!response.headers.get('content-type')?.includes('text/event-stream');
    const text = (await (isStream ? response.body?.cancel() : response.text())) ?? '';
    const location = response.headers.get('location');
    const next = location ? URL.parse(location, url.href) : null;
    if (next?.origin === url.origin && redirects < MAX_REDIRECTS) {
      // The new address may repeat a key that was added to the query.
      next.search = url.search;
      return await get(next, authorise, redirects + 1);
    }
    return { url, status: response.status, isStream, text };
  } catch (error) {
    throw usage(`${url.origin} cannot be reached: ${rootMessageOf(error)}`);
  }
}

function openApiIn({ url, status, text }: Answer, root: URL): Detected | undefined {
  if (status !== 200 || !/\b(openapi|swagger)["']?\s*:/.test(text)) return undefined;
  try {
    const { paths, servers, basePath } = (
      /^\s*\{/.test(text) ? JSON.parse(text) : load(text, { json: true })
    ) as {
      paths?: object;
      servers?: { url: string; variables?: Record<string, { default: string }> }[];
      basePath?: string;
    };
    if (!paths) return undefined;
    const addresses = (servers ?? []).map(({ url: written, variables }) =>
      written.replace(/\{(\w+)\}/g, (_match, name: string) => variables?.[name]?.default ?? name),
    );
    const all = [...addresses, basePath ?? root.pathname].flatMap(
      (one) => URL.parse(one, url.href) ?? [],
    );
    const server =
      all.slice(0, addresses.length).find(({ origin }) => origin === url.origin) ?? all[0]!;
    return { kind: 'openapi', url, server };
  } catch {
    return undefined; // A page that only mentions OpenAPI.
  }
}
