import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { type Channels, openChannels } from '../kernel-channels.js';
import type { Breach, KernelHost } from '../kernel-host.js';
import type { JavaScriptSettings } from '../sandbox.js';

/** A session's part in its host's limits. */
export interface Seat {
  breach(): Breach | undefined;
  leave(): void;
}

/** A tenant's JavaScript host (sandbox-images/javascript/host), in whatever sandbox holds it. */
export interface JavaScriptHost {
  /** Has a new kernel connect to the sockets in the named folder, and waits for that. */
  open(name: string, memoryMb: number, connected: Promise<unknown>): Promise<Seat>;
}

/** One session in a JavaScript host, which limits its memory and computing time itself. */
export class HostedKernel implements KernelHost {
  readonly socketPath: string;
  readonly control: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly state: Socket;

  private constructor(
    private readonly folder: string,
    channels: Channels,
    private readonly seat: Seat,
  ) {
    this.socketPath = join(folder, 'rpc');
    [this.control, this.stdout, this.stderr, this.state] = channels;
  }

  static async start(
    host: JavaScriptHost,
    parent: string,
    { memoryMb, stackKb, captureConsole }: JavaScriptSettings,
  ): Promise<HostedKernel> {
    const kernel = await openChannels(parent, async ({ name, folder, connected }) => {
      const seat = await host.open(name, memoryMb, connected);
      return new HostedKernel(folder, await connected, seat);
    });
    kernel.tell({ settings: { memoryMb, stackKb, captureConsole } });
    return kernel;
  }

  cpuMs(): number {
    return 0;
  }

  /** A snapshot takes none of the session's own. */
  freeBytes(): number {
    return Infinity;
  }

  /** A breach ends the host, so it can only be the reason for a closed channel. */
  breach(): Breach | undefined {
    const isCut = [this.control, this.stdout, this.stderr].some((socket) => socket.destroyed);
    return isCut ? this.seat.breach() : undefined;
  }

  requestStack(): void {
    this.tell({ stack: true });
  }

  /** Between cells a session is only bytes, so there is nothing to stop. */
  pause(): Promise<boolean> {
    return Promise.resolve(true);
  }

  suspend(): Promise<boolean> {
    this.tell({ suspended: true });
    return Promise.resolve(true);
  }

  resume(): void {
    this.tell({ suspended: false });
  }

  kill(): void {
    this.control.end();
  }

  release(): Promise<void> {
    for (const socket of [this.control, this.stdout, this.stderr, this.state]) socket.destroy();
    this.seat.leave();
    rmSync(this.folder, { recursive: true, force: true });
    return Promise.resolve();
  }

  private tell(message: object): void {
    this.control.write(`${JSON.stringify(message)}\n`);
  }
}
