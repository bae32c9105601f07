import { setTimeout as sleep } from 'node:timers/promises';
import type { McpConfig } from '@bx/config';
import { type Json, parseJson } from '@bx/contract';
import { readLines } from '@bx/runtime';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { SecretFilter } from '../auth/secret-filter.js';
import type { Guard } from '../protection/guard.js';
import { forSdk } from './exact-result.js';
import { prepareServer, type ServerProcess } from './server-process.js';

const GRACE_MS = 1000;
const KEPT_STDERR_CHARS = 2000;

/** MCP over a child's stdio. The SDK's own transport would round large numbers. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the process was lost. */
  failure?: Error;

  private server?: ServerProcess;
  private isClosed = false;
  private stderrTail = '';
  private readonly ended = Promise.withResolvers<void>();
  private readonly secrets: SecretFilter;

  constructor(
    private readonly config: McpConfig,
    private readonly guard: Guard,
  ) {
    const secrets = Object.entries(config.env).filter(([, { secret }]) => secret ?? true);
    this.secrets = new SecretFilter(secrets.map(([name, { value }]) => ({ name, value })));
  }

  /** The end of its standard error, which says why a server could not start. */
  get lastWords(): string {
    return this.secrets
      .hideInText(this.stderrTail)
      .trim()
      .slice(-KEPT_STDERR_CHARS / 4);
  }

  async start(): Promise<void> {
    const startServer = await prepareServer(this.config);
    if (this.isClosed) throw new Error('the connector is closed');
    const server = (this.server = startServer());
    const { child } = server;

    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-KEPT_STDERR_CHARS);
    });
    readLines(child.stdout, {
      maxBytes: this.guard.maxResponseBytes,
      onLine: (line) => this.receive(line),
      onOverflow: () => this.lose(this.guard.responseTooLarge()),
    });
    child.on('exit', () => server.signal('SIGKILL'));
    child.on('close', (code, signal) => {
      this.failure ??= new Error(`its process ended with ${signal ?? `code ${code}`}`);
      this.ended.resolve();
      this.onclose?.();
    });
    return new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.server?.child.stdin.write(`${JSON.stringify(message)}\n`);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    if (!this.server) return;
    const { child } = this.server;
    child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (child.exitCode === null && !child.signalCode) this.server.signal(signal);
      await Promise.race([this.ended.promise, sleep(GRACE_MS, undefined, { ref: false })]);
    }
  }

  private receive(line: string): void {
    let message: Json;
    try {
      message = parseJson(line);
    } catch {
      return; // Servers print banners and logs here, although they must not.
    }
    this.onmessage?.(forSdk(this.secrets.hide(message, line)));
  }

  private lose(failure: Error): void {
    this.failure = failure;
    this.server?.signal('SIGKILL');
  }
}
