import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { onLines } from '../lines.js';
import type { CellRequest, Image, Report, Settings, WorkerMessage } from '../messages.js';
import type { CellThread } from './cell-thread.js';
import { pack, unpack } from './packed-image.js';
import { receiveSnapshot } from './state-channel.js';
import type { ThreadPool } from './thread-pool.js';

const PACK_AFTER_MS = 2000;

type Channels = Record<'control' | 'stdout' | 'stderr' | 'state', Socket>;

/** A session's kernel. It speaks to the worker as the Python kernel does, on four sockets. */
export class Session {
  private readonly channels: Channels;
  private settings: Settings | undefined;
  /** Packed once the session is idle. Absent before its first cell, and during each. */
  private image: Image | Buffer | undefined;
  private shared = new Map<string, string>();
  /** Without its heap, it must not go on as if it were new. */
  private wasStopped = false;
  private thread: CellThread | undefined;
  private work: Promise<void> = Promise.resolve();
  private packing: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly threads: ThreadPool,
  ) {
    const open = (name: string): Socket => connect(join(folder, name)).on('error', () => undefined);
    const [control, stdout, stderr, state] = ['control', 'stdout', 'stderr', 'state'].map(open);
    this.channels = { control, stdout, stderr, state } as Channels;

    onLines(this.channels.control, (line) => this.onMessage(JSON.parse(line) as WorkerMessage));
    this.channels.control.on('close', () => {
      this.thread?.stop();
      this.inTurn(() => this.close());
    });
  }

  private onMessage(message: WorkerMessage): void {
    if ('settings' in message) this.settings = message.settings;
    else if ('stack' in message) this.thread?.stop();
    else if ('suspended' in message) this.thread?.setSuspended(message.suspended);
    else if ('turn' in message) this.thread?.giveTurn(message.turn);
    else if ('code' in message) this.inTurn(() => this.run(message));
    else if ('snapshot' in message) this.inTurn(() => this.save(message.snapshot.max_bytes));
    else this.inTurn(() => this.restore());
  }

  /** A failure ends this session alone, which the worker sees as a crash. */
  private inTurn(task: () => Promise<unknown> | void): void {
    clearTimeout(this.packing);
    this.work = this.work.then(task).then(
      () => undefined,
      (error: unknown) => {
        console.error(error);
        this.close();
      },
    );
  }

  private async run(cell: CellRequest): Promise<void> {
    const { settings, channels } = this;
    if (!settings || this.wasStopped) throw new Error('The session cannot run a cell.');
    if (cell.shared) this.shared = new Map(Object.entries(cell.shared));
    const image = Buffer.isBuffer(this.image) ? await unpack(this.image) : this.image;
    const job = {
      cell: { ...cell, shared: undefined },
      ...{ settings, image, shared: this.shared, socketPath: join(this.folder, 'rpc') },
    };

    this.image = await this.threads.lend(async (thread) => {
      if (channels.control.destroyed) return undefined;
      this.thread = thread;
      const next = await thread.run(job, (message) => {
        if ('stream' in message) channels[message.stream].write(message.text);
        else if ('report' in message) this.conclude(cell, message.report);
        else if ('turn' in message) this.endTurn(cell, message);
        else this.reply(message);
      });
      this.thread = undefined;
      return next;
    });
    this.wasStopped = !this.image;
    if (this.image)
      this.packing = setTimeout(() => this.inTurn(() => this.packed()), PACK_AFTER_MS);
  }

  private conclude(cell: CellRequest, report: Report): void {
    for (const [name, text] of Object.entries(report.shared ?? {})) {
      if (text === null) this.shared.delete(name);
      else this.shared.set(name, text);
    }
    this.endTurn(cell, report);
  }

  private endTurn({ marker }: CellRequest, message: object): void {
    this.channels.stdout.write(marker);
    this.channels.stderr.write(marker);
    this.reply(message);
  }

  private async packed(): Promise<Buffer> {
    if (this.wasStopped) throw new Error('The session has no heap.');
    if (!this.image) return Buffer.alloc(0);
    return Buffer.isBuffer(this.image) ? this.image : (this.image = await pack(this.image));
  }

  private async save(maxBytes: number): Promise<void> {
    const packed = await this.packed();
    if (packed.length > maxBytes) {
      return this.reply({ error: { reason: 'too_large', message: 'The heap is too large.' } });
    }
    this.channels.state.write(packed);
    this.reply({ bytes: packed.length });
  }

  private async restore(): Promise<void> {
    const packed = await receiveSnapshot(this.channels.state);
    try {
      this.image = packed.length > 0 ? await unpack(packed) : undefined;
      this.reply({});
    } catch {
      this.reply({ error: { reason: 'failed', message: 'The JavaScript heap is damaged.' } });
    }
  }

  private reply(message: object): void {
    this.channels.control.write(`${JSON.stringify(message)}\n`);
  }

  private close(): void {
    clearTimeout(this.packing);
    this.image = undefined;
    for (const socket of Object.values(this.channels)) socket.destroySoon();
  }
}
