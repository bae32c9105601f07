import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { type Channels, openChannels } from '../kernel-channels.js';
import type { Breach, KernelHost } from '../kernel-host.js';
import type { Confinement, Limiter } from '../limits/limiter.js';
import type { ProcessTree } from '../process-tree.js';
import { rlimitsMessage } from '../python-runtime.js';
import type { Template } from './template.js';

const MB = 2 ** 20;

/** One fork of a template, with its folder of sockets and its limits. */
export class ForkedKernel implements KernelHost {
  readonly socketPath: string;
  readonly control: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly state: Socket;

  private constructor(
    private readonly folder: string,
    channels: Channels,
    private readonly tree: ProcessTree,
    private readonly confinement: Confinement,
  ) {
    this.socketPath = join(folder, 'rpc');
    [this.control, this.stdout, this.stderr, this.state] = channels;
  }

  static start(template: Template, parent: string, limiter: Limiter): Promise<ForkedKernel> {
    return openChannels(parent, async ({ name, folder, connected }) => {
      const tree = await template.fork(name, connected);
      return new ForkedKernel(folder, await connected, tree, await limiter.confine(tree, name));
    });
  }

  get usable(): boolean {
    return this.tree.exists && !this.control.destroyed;
  }

  get isEnforced(): boolean {
    return this.confinement.isEnforced;
  }

  limitMemory(memoryMb: number): void {
    this.confinement.limitMemory(memoryMb * MB);
    this.control.write(rlimitsMessage(memoryMb));
  }

  cpuMs(): number {
    return this.confinement.cpuMs();
  }

  freeBytes(): number {
    return this.confinement.freeBytes();
  }

  breach(): Breach | undefined {
    return this.confinement.breach();
  }

  requestStack(): void {
    this.tree.signal('SIGUSR1');
  }

  pause(): Promise<boolean> {
    return this.tree.pause();
  }

  suspend(): Promise<boolean> {
    return this.tree.suspend();
  }

  resume(): void {
    this.tree.resume();
  }

  kill(): void {
    this.tree.kill();
  }

  async release(): Promise<void> {
    this.kill();
    for (const socket of [this.control, this.stdout, this.stderr, this.state]) socket.destroy();
    rmSync(this.folder, { recursive: true, force: true });
    await this.confinement.release();
  }
}
