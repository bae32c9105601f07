import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { withDeadline } from '@bx/contract';
import { JailedProcess } from '../jailed-process.js';
import { type Channels, openChannels } from '../kernel-channels.js';
import type { Breach, KernelHost } from '../kernel-host.js';
import { MAX_TASKS } from '../kill-reasons.js';
import { gated, letIn } from '../limits/gate.js';
import type { Confinement, Limiter } from '../limits/limiter.js';
import type { Launch } from '../program.js';
import { type PythonRuntime, rlimitsMessage } from '../python-runtime.js';
import type { Runsc } from './runsc.js';

const MB = 2 ** 20;
const START_DEADLINE_MS = 120_000;
const PAUSE_DEADLINE_MS = 10_000;
/** gVisor itself, and the libraries that a fork would have shared with its template. */
const OVERHEAD_MB = 96;
/** A backstop: gVisor needs several of the host's tasks for each of its own. */
export const HOST_TASKS_PER_TASK = 16;
/** For the supervisor's namespace and mounts. The kernel gives them up before any user code. */
const CAPABILITIES = ['CAP_SYS_ADMIN', 'CAP_SETPCAP', 'CAP_CHOWN'];

/** One runsc sandbox with one Python kernel, which bx_kernel/supervisor.py stops and resumes. */
export class GvisorKernel implements KernelHost {
  readonly socketPath: string;
  control!: Socket;
  stdout!: Socket;
  stderr!: Socket;
  state!: Socket;
  private readonly process: JailedProcess;
  private confinement: Confinement | undefined;
  private onPaused: ((isPaused: boolean) => void) | undefined;
  private hasTooManyTasks = false;

  private constructor(
    private readonly folder: string,
    launch: Launch,
  ) {
    this.socketPath = join(folder, 'rpc');
    this.process = new JailedProcess('gVisor sandbox', gated(launch), (line) => {
      this.hasTooManyTasks ||= line === 'process_limit';
      this.onPaused?.(line === 'paused');
    });
    void this.process.exited.then(() => this.onPaused?.(false));
  }

  static start(
    { runsc, python, limiter }: { runsc: Runsc; python: PythonRuntime; limiter: Limiter },
    parent: string,
    signal: AbortSignal,
  ): Promise<GvisorKernel> {
    return openChannels(parent, async ({ name, folder, connected }) => {
      const program = python.program(['bx_kernel.supervisor', `${MAX_TASKS}`], [folder, '/run/bx']);
      const kernel = new GvisorKernel(folder, runsc.launch(program, CAPABILITIES));
      const giveUp = (): void => kernel.kill();
      signal.addEventListener('abort', giveUp);
      try {
        await kernel.boot(limiter, name, connected);
        return kernel;
      } catch (error) {
        await kernel.release();
        throw error;
      } finally {
        signal.removeEventListener('abort', giveUp);
      }
    });
  }

  get usable(): boolean {
    return this.process.alive && !this.control.destroyed;
  }

  limitMemory(memoryMb: number): void {
    this.confinement?.limitMemory((memoryMb + OVERHEAD_MB) * MB);
    this.control.write(rlimitsMessage(memoryMb));
  }

  cpuMs(): number {
    return this.confinement?.cpuMs() ?? 0;
  }

  freeBytes(): number {
    return this.confinement?.freeBytes() ?? Infinity;
  }

  breach(): Breach | undefined {
    return this.hasTooManyTasks ? 'process_limit' : this.confinement?.breach();
  }

  requestStack(): void {
    this.process.send('stack');
  }

  pause(): Promise<boolean> {
    return this.stop('pause');
  }

  suspend(): Promise<boolean> {
    return this.stop('suspend');
  }

  resume(): void {
    this.process.send('resume');
  }

  kill(): void {
    this.process.kill();
  }

  async release(): Promise<void> {
    this.kill();
    for (const socket of [this.control, this.stdout, this.stderr, this.state]) socket?.destroy();
    await this.process.exited;
    rmSync(this.folder, { recursive: true, force: true });
    await this.confinement?.release();
  }

  private stop(command: 'pause' | 'suspend'): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const deadline = setTimeout(resolve, this.process.alive ? PAUSE_DEADLINE_MS : 0, false);
    this.onPaused = resolve;
    this.process.send(command);
    return promise.finally(() => clearTimeout(deadline));
  }

  private async boot(limiter: Limiter, name: string, connected: Promise<Channels>): Promise<void> {
    const { process } = this;
    this.confinement = await letIn(process, limiter, name, HOST_TASKS_PER_TASK * MAX_TASKS);

    const started = Promise.race([connected, process.exited]);
    const outcome = await withDeadline(started, START_DEADLINE_MS, () =>
      process.failure('did not start'),
    );
    if (outcome instanceof Error) throw outcome;
    [this.control, this.stdout, this.stderr, this.state] = outcome;
  }
}
