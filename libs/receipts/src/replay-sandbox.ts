import { totalmem } from 'node:os';
import type { Receipt, ReceiptCell } from '@bx/api';
import type { Json } from '@bx/json';
import { createRpcServer, listenOnSocket, type Peer, serveConnection } from '@bx/rpc';
import type { Execution, InputFile, Sandbox, SandboxDriver } from '@bx/sandbox';
import { RecordedCalls } from './recorded-calls.js';

/** For an agent that has left the config. */
const FALLBACK_LIMITS = { timeoutMs: 15_000, memoryMb: 512 };
/** This machine may be slower than the worker was. */
const TIME_FACTOR = 4;

export interface Replayed {
  execution: Execution;
  callDifferences: string[];
}

/** A sandbox whose socket leads to a receipt instead of a proxy. */
export class ReplaySandbox {
  private constructor(
    private readonly sandbox: Sandbox,
    private readonly timeoutMs: number,
    private readonly files: InputFile[],
  ) {}

  static async create(
    driver: SandboxDriver,
    { limits = FALLBACK_LIMITS, files = [] }: Receipt,
  ): Promise<ReplaySandbox> {
    // Anyone can sign a receipt, so it does not get to claim the whole machine.
    const memoryMb = Math.min(limits.memoryMb, Math.floor(totalmem() / 2 ** 21));
    return new ReplaySandbox(
      await driver.create('replay', { memoryMb }),
      limits.timeoutMs * TIME_FACTOR,
      files.map(({ id, name, base64 }) => {
        const bytes = Buffer.from(base64, 'base64');
        return { id, name, size: bytes.length, read: () => Promise.resolve(bytes) };
      }),
    );
  }

  get alive(): boolean {
    return this.sandbox.alive;
  }

  async run(cell: ReceiptCell, signal: AbortSignal): Promise<Replayed> {
    const recorded = new RecordedCalls(cell.calls);
    const server = createRpcServer<Peer>(console.error);
    server.applyMiddleware(async (_next, { id = null, method, params = {} }, peer) => ({
      jsonrpc: '2.0',
      id,
      result: await recorded.answer(method, params as Json, peer),
    }));
    const listener = await listenOnSocket(this.sandbox.socketPath, (connection) =>
      serveConnection(connection, 1, (request, peer) => server.receive(request, peer)),
    );

    const { code, number, seed, clock } = cell;
    const execution = await this.sandbox.run({
      ...{ code, number, seed, clock, signal },
      inputs: this.files.filter(({ id }) => cell.fileIds?.includes(id)),
      timeoutMs: this.timeoutMs,
      wallTimeMs: this.timeoutMs,
      waitedMs: () => Promise.resolve(0),
    });
    listener.close();
    return { execution, callDifferences: recorded.differences() };
  }

  destroy(): Promise<void> {
    return this.sandbox.destroy();
  }
}
