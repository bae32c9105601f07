import type { McpConnectorConfig } from '@bx/config';
import { rootMessageOf } from '@bx/contract';
import { type Invocation, NotSentError, type Operation } from '@bx/plugin';
import { type Client, ProtocolError, type RequestOptions } from '@modelcontextprotocol/client';
import type { Guard } from '../protection/guard.js';
import { connectClient, type McpServer, NO_TIMEOUT } from './mcp-server.js';
import { ProcessTransport } from './process-transport.js';
import { protocolFailure } from './tool-failure.js';

/** A launcher may have to download the server first, however short the timeout for calls. */
const MIN_START_MS = 30_000;

/** A server that the proxy runs, one for all callers. If it dies, the next call starts it again. */
export class StdioServer implements McpServer {
  private client?: Promise<Client>;
  private transport?: ProcessTransport;
  private isClosed = false;

  constructor(
    private readonly config: McpConnectorConfig,
    private readonly guard: Guard,
  ) {}

  request<T>(
    effect: Operation['effect'],
    invocation: Invocation,
    send: (client: Client, options: RequestOptions) => Promise<T>,
  ): Promise<T> {
    return this.guard.run(effect, invocation, async (start) => {
      const client = await (this.client ??= this.launch(invocation));
      const { transport } = this;
      try {
        return await send(client, { ...NO_TIMEOUT, signal: start() });
      } catch (error) {
        throw transport?.failure ?? protocolFailure(this.guard.name, error);
      }
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.transport?.close();
  }

  private async launch({ isLoading }: Invocation): Promise<Client> {
    const transportOf = (): ProcessTransport => {
      if (this.isClosed) throw new Error('the connector is closed');
      return (this.transport = new ProcessTransport(this.config.mcp, this.guard));
    };
    const timeout = Math.max(this.config.timeoutMs, MIN_START_MS);
    try {
      const client = await connectClient(
        transportOf,
        { timeout },
        (e) => e instanceof ProtocolError,
      );
      client.onclose = () => (this.client = undefined);
      return client;
    } catch (error) {
      const { failure = error, lastWords = '' } = this.transport ?? {};
      await this.transport?.close();
      this.client = undefined;
      // What it printed is for the operator who loads it, not for code.
      const words = isLoading && lastWords ? `: ${lastWords}` : '';
      const message = `The ${this.guard.name} server did not start: ${rootMessageOf(failure)}${words}`;
      throw new NotSentError('upstream_error', message);
    }
  }
}
