import { z } from 'zod';
import { JointCell, type Kernels, type OtherLanguage } from './crossing/joint-cell.js';
import { describeKill } from './kill-reasons.js';
import type {
  Execution,
  ExecutionRequest,
  JavaScriptSettings,
  LostValue,
  RestoreRequest,
  RestoreResult,
  Runtime,
  Sandbox,
  SandboxDriver,
  SnapshotRequest,
  SnapshotResult,
  SuspendOutcome,
} from './sandbox.js';
import { type SharedValues, withChanges } from './shared-values.js';
import { engineName, hasManifest, librariesDiffer } from './snapshots/engines.js';

/** The first chunk of a snapshot. Each kernel's chunks follow, and an empty one ends them. */
const manifestSchema = z.strictObject({
  runtimes: z.array(z.enum(['python', 'javascript'])),
  shared: z.array(z.tuple([z.string(), z.string()])),
});

export interface SessionLimits {
  memoryMb: number;
  javascript: JavaScriptSettings;
}

interface Kernel {
  sandbox: Sandbox;
  /** Its copy of `bx.shared`. */
  shared?: SharedValues;
}

export function runtimeOf(language: string | undefined): Runtime {
  return language === 'javascript' || language === 'typescript' ? 'javascript' : 'python';
}

/**
 * All of a session's state: a sandbox for each language that it has used, and `bx.shared`. They
 * stand after the same cell, so they are saved, restored and lost together.
 */
export class SessionSandbox {
  private readonly kernels = new Map<Runtime, Kernel>();
  private readonly running = new Set<Sandbox>();
  private shared: SharedValues = new Map();
  private destroyed = false;

  constructor(
    private readonly driver: SandboxDriver,
    private readonly tenant: string,
    private readonly limits: SessionLimits,
  ) {}

  get alive(): boolean {
    return !this.destroyed && this.sandboxes.every(({ alive }) => alive);
  }

  get socketPaths(): string[] {
    return this.sandboxes.map(({ socketPath }) => socketPath);
  }

  /** The name of a snapshot that is taken now. */
  get engine(): string {
    return engineName(this.driver, { hasManifest: !this.isPythonAlone });
  }

  /** The socket of this language's cells, and a hold on whichever kernels one of them runs in. */
  async kernelFor(
    language: string | undefined,
  ): Promise<Pick<Sandbox, 'socketPath' | 'suspend' | 'resume'>> {
    const { socketPath } = (await this.kernel(runtimeOf(language))).sandbox;
    return { socketPath, suspend: () => this.suspend(), resume: () => this.resume() };
  }

  async run(request: ExecutionRequest, other: OtherLanguage): Promise<Execution> {
    const kernels: Kernels = {
      run: (runtime, part) => this.runIn(runtime, part),
      isAlive: (runtime) => !!this.kernels.get(runtime)?.sandbox.alive,
      socketOf: async (runtime) => (await this.kernel(runtime)).sandbox.socketPath,
      share: (changes) => this.share(changes),
    };
    const cell = new JointCell(kernels, runtimeOf(request.language), request, other);
    const { shared, ...execution } = await cell.run();
    return execution;
  }

  async snapshot(request: SnapshotRequest): Promise<SnapshotResult> {
    if (this.isPythonAlone) return (await this.kernel('python')).sandbox.snapshot(request);

    const manifest = { runtimes: [...this.kernels.keys()], shared: [...this.shared] };
    const head = Buffer.from(JSON.stringify(manifest));
    const total = { ok: true as const, bytes: head.length, lost: [] as LostValue[] };
    if (total.bytes > request.maxBytes) {
      return { ok: false, reason: 'too_large', message: 'bx.shared is too large.' };
    }
    await request.write(head);

    for (const sandbox of this.sandboxes) {
      const part = await sandbox.snapshot({ ...request, maxBytes: request.maxBytes - total.bytes });
      if (!part.ok) return part;
      await request.write(Buffer.alloc(0));
      total.bytes += part.bytes;
      total.lost.push(...part.lost);
    }
    return total;
  }

  async restore(engine: string, source: RestoreRequest): Promise<RestoreResult> {
    const request = { ...source, librariesDiffer: librariesDiffer(this.driver, engine) };
    if (!hasManifest(engine)) return (await this.kernel('python')).sandbox.restore(request);

    const chunks = request.chunks[Symbol.asyncIterator]();
    const manifest = manifestSchema.parse(JSON.parse(String((await chunks.next()).value)));
    this.shared = new Map(manifest.shared);

    const lost: LostValue[] = [];
    for (const runtime of manifest.runtimes) {
      const { sandbox } = await this.kernel(runtime);
      const part = await sandbox.restore({ ...request, chunks: untilEmpty(chunks) });
      if (!part.ok) return part;
      lost.push(...part.lost);
    }
    return { ok: true, lost };
  }

  async destroy(): Promise<void> {
    this.destroyed = true;
    await Promise.all(this.sandboxes.map((sandbox) => sandbox.destroy()));
  }

  private get sandboxes(): Sandbox[] {
    return [...this.kernels.values()].map(({ sandbox }) => sandbox);
  }

  private get isPythonAlone(): boolean {
    return !this.kernels.has('javascript') && this.shared.size === 0;
  }

  private async runIn(runtime: Runtime, request: ExecutionRequest): Promise<Execution> {
    const kernel = await this.kernel(runtime);
    const { sandbox } = kernel;
    const given = this.shared;
    this.running.add(sandbox);
    const execution = await sandbox
      .run({
        ...request,
        inputs: runtime === 'python' ? request.inputs : undefined,
        shared: kernel.shared === given ? undefined : Object.fromEntries(given),
      })
      .finally(() => this.running.delete(sandbox));

    const wasCurrent = this.shared === given;
    if (this.share(execution.shared)) {
      kernel.shared = wasCurrent ? this.shared : undefined;
      return execution;
    }
    await sandbox.destroy();
    const error = describeKill('sandbox_crashed', { ...request, ...this.limits, runtime });
    const noValue = { value: null, valueText: undefined, valueColumns: undefined };
    return { ...execution, ...noValue, artifacts: [], error };
  }

  private share(changes: Execution['shared'] = {}): boolean {
    if (Object.keys(changes).length === 0) return true;
    const shared = withChanges(this.shared, changes);
    this.shared = shared ?? this.shared;
    return !!shared;
  }

  /** Both kernels stop, or neither does. */
  private async suspend(): Promise<SuspendOutcome> {
    const sandboxes = [...this.running];
    const outcomes = await Promise.all(sandboxes.map((sandbox) => sandbox.suspend()));
    if (outcomes.includes('failed')) return 'failed';
    const stopped = sandboxes.filter((_sandbox, at) => outcomes[at] === 'suspended');
    if (stopped.length > 0 && stopped.length === this.running.size) return 'suspended';
    for (const sandbox of stopped) sandbox.resume();
    return 'busy';
  }

  private resume(): void {
    for (const sandbox of this.running) sandbox.resume();
  }

  private async kernel(runtime: Runtime): Promise<Kernel> {
    const { driver, tenant, limits } = this;
    const kernel = this.kernels.get(runtime) ?? {
      sandbox: await (runtime === 'python'
        ? driver.create(tenant, limits)
        : driver.createJavaScript(tenant, limits.javascript)),
    };
    this.kernels.set(runtime, kernel);
    return kernel;
  }
}

async function* untilEmpty(chunks: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  for (let next = await chunks.next(); !next.done && next.value.length > 0;) {
    yield next.value;
    next = await chunks.next();
  }
}
