import { once } from 'node:events';
import type { BxClient } from '@bx/client';
import { VERSION } from '@bx/config';
import { messageOf } from '@bx/contract';
import {
  Client,
  type ClientCapabilities,
  type FetchLike,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import {
  CLIENT_CAPABILITIES_META_KEY,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { connect } from './connection.js';

const FORWARDED = [
  'tools/list',
  'tools/call',
  'resources/list',
  'resources/templates/list',
  'resources/read',
] as const;

/** The longest wait that a tool allows, with room for retries. */
const TIMEOUT_MS = 180_000;

/** Serves MCP on standard input and output, by passing each request on to /mcp. */
export async function mcp({
  agent = process.env.BX_AGENT || undefined,
}: {
  agent?: string;
}): Promise<void> {
  const bx = connect();
  // A wrong address or key is told in bx's words here, and not as a failed handshake.
  await bx.catalogPage({ agent, limit: 1 });

  const remote = new Client(
    { name: 'bx mcp', version: VERSION },
    { versionNegotiation: { mode: 'auto' } },
  );
  await remote.connect(
    new StreamableHTTPClientTransport(bx.urlOf('/mcp'), { fetch: sender(bx, agent) }),
  );

  const onerror = (error: Error): void => console.error(`bx: ${messageOf(error)}`);
  const local = serveStdio(() => forwarder(remote), { onerror });
  await once(process.stdin, 'end');
  await Promise.all([local.close(), remote.close()]);
}

/** Through the typed client, for its key and its retries. /mcp makes those safe. */
function sender(bx: BxClient, agent: string | undefined): FetchLike {
  return (_url, { method = 'GET', headers, body, signal } = {}) =>
    bx.send(method, '/mcp', {
      query: { agent },
      headers: Object.fromEntries(new Headers(headers)),
      body: typeof body === 'string' ? (JSON.parse(body) as object) : undefined,
      signal: signal ?? undefined,
    });
}

function forwarder(remote: Client): Server {
  const server = new Server(
    { name: 'bx', version: VERSION },
    { capabilities: { tools: {}, resources: {} }, instructions: remote.getInstructions() },
  );
  for (const method of FORWARDED) {
    server.setRequestHandler(method, ({ params }, context) =>
      remote.request(
        { method, params: { ...params, ...elicitationOf(server, context) } },
        { signal: context.mcpReq.signal, timeout: TIMEOUT_MS, allowInputRequired: true },
      ),
    );
  }
  return server;
}

/** Whether the client can put a question to its user, and the replies that it has brought back. */
function elicitationOf(server: Server, { mcpReq }: ServerContext): Record<string, unknown> {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const { elicitation } =
    envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  return {
    _meta: { [CLIENT_CAPABILITIES_META_KEY]: { elicitation } },
    inputResponses: mcpReq.inputResponses,
    requestState: mcpReq.requestState(),
  };
}
