import type { Socket } from 'node:net';
import { resolve, sep } from 'node:path';
import { BxError } from '@bx/contract';
import type { CellScope } from '@bx/gateway';
import { listenOnSocket, type SocketListener } from '@bx/runtime';

interface SandboxSocket {
  listener: SocketListener;
  cell?: CellScope;
  /** The socket of the other language, if the cell has called that. */
  joined?: string;
}

/** One worker's sandboxes: a socket each, which serves only while one of its cells runs. */
export class SandboxSockets {
  private readonly sockets = new Map<string, SandboxSocket>();

  constructor(
    private readonly socketDir: string,
    private readonly serve: (connection: Socket, cell: CellScope) => void,
  ) {}

  cellAt(path: string): CellScope | undefined {
    return this.sockets.get(path)?.cell;
  }

  async begin(path: string, cell: CellScope): Promise<void> {
    const socket = this.sockets.get(path) ?? (await this.open(path));
    socket.listener.disconnectAll();
    socket.cell = cell;
  }

  async join(path: string, otherPath: string): Promise<void> {
    const socket = this.sockets.get(path);
    if (!socket?.cell) throw new BxError('cell_ended', 'The socket serves no cell.');
    socket.joined = otherPath;
    await this.begin(otherPath, socket.cell);
  }

  /** Reads still under way are abandoned; writes already sent are seen through. */
  async end(path: string): Promise<CellScope | undefined> {
    const socket = this.sockets.get(path);
    const cell = socket?.cell;
    const served = [socket, this.sockets.get(socket?.joined ?? '')].filter((one) => !!one);
    for (const one of served) one.cell = one.joined = undefined;
    const settled = cell?.end();
    for (const { listener } of served) listener.disconnectAll();
    await settled;
    return cell;
  }

  async close(path: string): Promise<void> {
    this.cellAt(path)?.interrupt('retry');
    const ended = this.end(path);
    this.sockets.get(path)?.listener.close();
    this.sockets.delete(path);
    await ended;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.sockets.keys()].map((path) => this.close(path)));
  }

  private async open(path: string): Promise<SandboxSocket> {
    if (!resolve(path).startsWith(resolve(this.socketDir) + sep)) {
      throw new BxError('invalid_config', 'The worker and the proxy must share one BX_SOCKET_DIR.');
    }
    const accept = (connection: Socket): void => {
      const cell = this.cellAt(path);
      if (cell) this.serve(connection, cell);
      else connection.destroy();
    };
    // The sandbox may be another user. The worker's private folder keeps everyone else out.
    const listener = await listenOnSocket(path, accept, { writableAll: true });
    const socket = { listener };
    this.sockets.set(path, socket);
    return socket;
  }
}
