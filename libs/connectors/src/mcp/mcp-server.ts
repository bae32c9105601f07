import { VERSION } from '@bx/config';
import type { Invocation, Operation } from '@bx/plugin';
import { Client, type RequestOptions, type Transport } from '@modelcontextprotocol/client';

/** The guard keeps the time, so the SDK's own limit must never be reached. */
export const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };

/** One way of reaching an MCP server. It sends a write at most once. */
export interface McpServer {
  request<T>(
    effect: Operation['effect'],
    invocation: Invocation,
    send: (client: Client, options: RequestOptions) => Promise<T>,
  ): Promise<T>;
  close(): Promise<void>;
}

/**
 * Opens with the handshake of 2025, since some servers exit at a request that they do not know,
 * and tries the stateless protocol on one that refuses it.
 */
export async function connectClient(
  transportOf: () => Transport,
  options: RequestOptions,
  wasRefused: (error: unknown) => boolean,
): Promise<Client> {
  const connect = async (mode: 'legacy' | 'auto'): Promise<Client> => {
    // With no capabilities, a server can ask us for nothing. Answering would send a call again.
    const client = new Client(
      { name: 'bx', version: VERSION },
      { versionNegotiation: { mode }, inputRequired: { autoFulfill: false }, logger: {} },
    );
    await client.connect(transportOf(), options);
    return client;
  };
  return connect('legacy').catch((error: unknown) => {
    if (wasRefused(error)) return connect('auto');
    throw error;
  });
}
