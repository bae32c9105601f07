import { totalmem } from 'node:os';
import type { Json, Receipt, ReceiptCell } from '@bx/contract';
import {
  createRpcServer,
  listenOnSocket,
  type Peer,
  serveConnection,
  type SocketListener,
} from '@bx/runtime';
import { type Execution, type InputFile, type SandboxDriver, SessionSandbox } from '@bx/sandbox';
import { RecordedCalls } from './recorded-calls.js';

/** For an agent that has left the config. */
const FALLBACK_LIMITS = { timeoutMs: 15_000, memoryMb: 512 };
const FALLBACK_JAVASCRIPT = { timeoutMs: 5000, memoryMb: 64, stackKb: 512, captureConsole: true };
const OPEN_REQUESTS = 256;
/** This machine may be slower than the worker was. */
const TIME_FACTOR = 4;

export interface Replayed {
  execution: Execution;
  callDifferences: string[];
}

/** A sandbox whose socket leads to a receipt instead of a proxy. */
export class ReplaySandbox {
  private constructor(
    private readonly sandbox: SessionSandbox,
    private readonly timeoutsMs: { python: number; javascript: number },
    private readonly files: InputFile[],
  ) {}

  static create(
    driver: SandboxDriver,
    { limits = FALLBACK_LIMITS, files = [] }: Receipt,
  ): ReplaySandbox {
    // Anyone can sign a receipt, so it does not get to claim the whole machine.
    const bounded = (mb: number): number => Math.min(mb, Math.floor(totalmem() / 2 ** 21));
    const { memoryMb, timeoutMs, javascript = FALLBACK_JAVASCRIPT } = limits;
    return new ReplaySandbox(
      new SessionSandbox(driver, 'replay', {
        memoryMb: bounded(memoryMb),
        javascript: { ...javascript, memoryMb: bounded(javascript.memoryMb) },
      }),
      { python: timeoutMs * TIME_FACTOR, javascript: javascript.timeoutMs * TIME_FACTOR },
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
    const { code, language, number, seed, clock } = cell;
    const listeners: SocketListener[] = [];
    async function connect(socketPath: string): Promise<void> {
      const listener = await listenOnSocket(socketPath, (connection) =>
        serveConnection(connection, OPEN_REQUESTS, (request, peer) =>
          server.receive(request, peer),
        ),
      );
      listeners.push(listener);
    }
    await connect((await this.sandbox.kernelFor(language)).socketPath);

    const { python, javascript } = this.timeoutsMs;
    const [timeoutMs, otherMs] =
      language === 'python' ? [python, javascript] : [javascript, python];
    const request = {
      ...{ code, language, number, seed, clock, signal, timeoutMs },
      inputs: this.files.filter(({ id }) => cell.fileIds?.includes(id)),
      wallTimeMs: timeoutMs + otherMs,
      waitedMs: () => Promise.resolve(0),
    };
    const execution = await this.sandbox.run(request, { timeoutMs: otherMs, connect });
    for (const listener of listeners) listener.close();
    return { execution, callDifferences: recorded.differences() };
  }

  destroy(): Promise<void> {
    return this.sandbox.destroy();
  }
}
