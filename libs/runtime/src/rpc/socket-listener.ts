import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { assertSocketPathFits } from './socket-path.js';

const MAX_CONNECTIONS = 80;

export interface SocketListener {
  /** Drops the current connections and goes on listening. */
  disconnectAll(): void;
  close(): void;
}

export async function listenOnSocket(
  path: string,
  onConnection: (socket: Socket) => void,
  { writableAll = false } = {},
): Promise<SocketListener> {
  assertSocketPathFits(path);
  rmSync(path, { force: true });

  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    onConnection(socket);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen({ path, writableAll }), 'listening');

  const disconnectAll = (): void => sockets.forEach((socket) => socket.destroy());
  return {
    disconnectAll,
    close() {
      server.close();
      disconnectAll();
    },
  };
}
