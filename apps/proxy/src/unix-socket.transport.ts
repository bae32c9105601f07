import type { Socket } from 'node:net';
import { BxError } from '@bx/contract';
import type { CellScope } from '@bx/gateway';
import {
  controlSocketPath,
  createRpcServer,
  listenOnSocket,
  loggable,
  type Logger,
  type Peer,
  serveConnection,
  type SocketListener,
} from '@bx/runtime';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import type { JSONRPCServer } from 'json-rpc-2.0';
import { lastValueFrom } from 'rxjs';
import { SandboxSockets } from './sandbox-sockets.js';

/** On each of a sandbox's few connections. Its cell's call budget bounds how many do real work. */
const OPEN_REQUESTS = 256;

export interface SandboxContext {
  cell: CellScope;
  method: string;
  peer: Peer;
}

/**
 * JSON-RPC over Unix sockets, as a Nest transport. The socket that a request arrives on decides
 * which handlers it can reach: `control/…` for a worker's, `sandbox/…` for a sandbox's.
 */
export class UnixSocketTransport extends Server implements CustomTransportStrategy {
  private control: SocketListener | undefined;
  private readonly workers = new Set<SandboxSockets>();

  constructor(
    private readonly socketDir: string,
    private readonly log: Logger,
  ) {
    super();
  }

  listen(callback: (error?: unknown) => void): void {
    const controlServer = this.serverFor<SandboxSockets>('control/');
    const sandboxServer = this.serverFor<SandboxContext>('sandbox/');

    const serveSandbox = (connection: Socket, cell: CellScope): void =>
      serveConnection(connection, OPEN_REQUESTS, (request, peer) => {
        const { method } = request;
        const route = sandboxServer.hasMethod(method) ? method : 'bx.*';
        const notify: Peer['notify'] = (...part) => {
          cell.rest.stir();
          return peer.notify(...part);
        };
        const context = { cell, method, peer: { ...peer, notify } };
        return sandboxServer.receive({ ...request, method: route }, context);
      });

    const serveWorker = (connection: Socket): void => {
      const sockets = new SandboxSockets(this.socketDir, serveSandbox);
      this.workers.add(sockets);
      connection.on(
        'close',
        () => void sockets.closeAll().then(() => this.workers.delete(sockets)),
      );
      serveConnection(connection, Infinity, (request) => controlServer.receive(request, sockets));
    };

    listenOnSocket(controlSocketPath(this.socketDir), serveWorker).then((listener) => {
      this.control = listener;
      callback();
    }, callback);
  }

  async close(): Promise<void> {
    await Promise.all([...this.workers].map((sockets) => sockets.closeAll()));
    this.control?.close();
  }

  on(): never {
    throw new Error('This transport emits no events');
  }

  unwrap<T>(): T {
    return this.control as T;
  }

  private serverFor<Context>(prefix: string): JSONRPCServer<Context> {
    const server = createRpcServer<Context>((error) => {
      const cause = error instanceof BxError ? error.cause : error;
      this.log.error(loggable(cause), 'A call failed unexpectedly');
    });
    for (const [pattern, handler] of this.getHandlers()) {
      if (!pattern.startsWith(prefix)) continue;
      server.addMethod(pattern.slice(prefix.length), async (params, context) => {
        const reply: unknown = await handler(params ?? {}, context);
        return lastValueFrom(this.transformToObservable(reply), { defaultValue: null });
      });
    }
    return server;
  }
}
