import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { assertSocketPathFits } from '@bx/rpc';
import type { Breach, KernelHost } from '../kernel-host.js';
import { MAX_TASKS } from '../kill-reasons.js';
import type { Confinement, Limiter } from '../limits/limiter.js';
import type { ProcessTree } from '../process-tree.js';
import type { Template } from './template.js';

const MB = 2 ** 20;

type Channels = [control: Socket, stdout: Socket, stderr: Socket, state: Socket];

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

  static async start(template: Template, parent: string, limiter: Limiter): Promise<ForkedKernel> {
    const name = randomBytes(8).toString('hex');
    const folder = join(parent, name);
    assertSocketPathFits(join(folder, 'control'));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const servers = ['control', 'stdout', 'stderr', 'state'].map((channel) =>
      createServer().listen(join(folder, channel)),
    );
    try {
      const connected = Promise.all(servers.map(acceptOne)) as Promise<Channels>;
      connected.catch(() => undefined);
      const tree = await template.fork(name, connected);
      return new ForkedKernel(folder, await connected, tree, await limiter.confine(tree, name));
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      throw error;
    } finally {
      // Closing also removes the paths, so user code finds only the proxy's socket.
      for (const server of servers) server.close();
    }
  }

  get usable(): boolean {
    return this.tree.exists && !this.control.destroyed;
  }

  limitMemory(memoryMb: number): void {
    this.confinement.limitMemory(memoryMb * MB);
    // Address space is far larger than memory in use, so this stops only hopeless allocations.
    // Those then raise MemoryError, which keeps the session, instead of being killed.
    const rlimits = { data_bytes: (2 * memoryMb + 1536) * MB, tasks: 2 * MAX_TASKS };
    this.control.write(`${JSON.stringify({ rlimits })}\n`);
  }

  cpuMs(): number {
    return this.confinement.cpuMs();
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

  resume(): void {
    this.tree.signal('SIGCONT');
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

async function acceptOne(server: Server): Promise<Socket> {
  const [socket] = (await once(server, 'connection')) as [Socket];
  // Every error is followed by a close event, which the sandbox acts on.
  return socket.on('error', () => undefined);
}
