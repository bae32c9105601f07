import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { Json } from '@bx/contract';
import { listenOnSocket, type Peer, serveConnection, type SocketListener } from '@bx/runtime';
import {
  type Execution,
  type ExecutionRequest,
  type JavaScriptSettings,
  type LostValue,
  type RestoreResult,
  type Sandbox,
  type SandboxDriver,
  type SnapshotRequest,
  type SnapshotResult,
  startDriver,
} from '@bx/sandbox';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';

const TIMEOUT_MS = 60_000;
const listeners: SocketListener[] = [];

/** Starts the real driver for a spec, and destroys each test's sandboxes after it. */
export class RealSandboxes {
  driver!: SandboxDriver;
  private readonly opened: Sandbox[] = [];

  constructor(driverName = 'namespaces') {
    let socketDir: string;
    beforeAll(async () => {
      socketDir = mkdtempSync(join(tmpdir(), 'bx-'));
      const python = process.env.BX_PYTHON ?? 'python3';
      const gvisor = { runsc: process.env.BX_RUNSC ?? 'runsc' };
      this.driver = await startDriver(driverName, { socketDir, python, cgroup: 'auto', gvisor });
    });
    afterEach(() => Promise.all(this.opened.splice(0).map((sandbox) => sandbox.destroy())));
    afterAll(async () => {
      for (const listener of listeners.splice(0)) listener.close();
      await this.driver.close();
      rmSync(socketDir, { recursive: true, force: true });
    });
  }

  async open(code?: string, memoryMb = 512, tenant = 'acme'): Promise<TestSession> {
    const sandbox = await this.driver.create(tenant, { memoryMb });
    this.opened.push(sandbox);
    const session = new TestSession(sandbox);
    if (code) await session.valueOf(code);
    return session;
  }

  /** From another template, whose memory is laid out differently, as after a restart. */
  openElsewhere(): Promise<TestSession> {
    return this.open(undefined, undefined, 'globex');
  }

  async openJavaScript(settings: Partial<JavaScriptSettings> = {}): Promise<TestSession> {
    const defaults = { memoryMb: 64, stackKb: 512, captureConsole: true };
    const sandbox = await this.driver.createJavaScript('acme', { ...defaults, ...settings });
    this.opened.push(sandbox);
    return new TestSession(sandbox, 'javascript');
  }

  /** Takes a snapshot, and restores it in a new sandbox. */
  async copy(original: TestSession, memoryMb?: number): Promise<TestSession> {
    const { result, chunks } = await original.snapshot();
    expect(result).toEqual({ ok: true, bytes: expect.any(Number), lost: expect.any(Array) });
    const copy = await (original.language === 'python'
      ? this.open(undefined, memoryMb)
      : this.openJavaScript());
    copy.cells = original.cells;
    const restored = await copy.restore(chunks);
    if (!restored.ok) throw new Error(restored.message);
    copy.lost = restored.lost;
    return copy;
  }
}

export class TestSession {
  cells = 0;
  lost: LostValue[] = [];

  constructor(
    readonly sandbox: Sandbox,
    readonly language = 'python',
  ) {}

  run(code: string, options: Partial<ExecutionRequest> = {}): Promise<Execution> {
    return this.sandbox.run({
      code,
      language: this.language,
      number: ++this.cells,
      timeoutMs: TIMEOUT_MS,
      wallTimeMs: TIMEOUT_MS,
      waitedMs: () => Promise.resolve(0),
      signal: new AbortController().signal,
      ...options,
    });
  }

  async valueOf(code: string, options: Partial<ExecutionRequest> = {}): Promise<Json> {
    const { value, error } = await this.run(code, options);
    expect(error).toBeUndefined();
    return value;
  }

  /** Answers the sandbox's calls in the proxy's place. */
  async serve(answer: (request: { params?: unknown }, peer: Peer) => Promise<unknown>) {
    const listener = await listenOnSocket(
      this.sandbox.socketPath,
      (socket) =>
        serveConnection(socket, 1, async (request, peer) => {
          return { jsonrpc: '2.0', id: request.id ?? null, result: await answer(request, peer) };
        }),
      { writableAll: true },
    );
    listeners.push(listener);
  }

  async snapshot(
    options: Partial<SnapshotRequest> = {},
  ): Promise<{ result: SnapshotResult; chunks: Buffer[] }> {
    const chunks: Buffer[] = [];
    const result = await this.sandbox.snapshot({
      maxBytes: 2 ** 28,
      timeoutMs: TIMEOUT_MS,
      write: (chunk) => Promise.resolve(void chunks.push(chunk)),
      ...options,
    });
    return { result, chunks };
  }

  restore(chunks: Iterable<Buffer>, librariesDiffer = false): Promise<RestoreResult> {
    return this.sandbox.restore({
      timeoutMs: TIMEOUT_MS,
      chunks: Readable.from(chunks),
      librariesDiffer,
    });
  }
}
