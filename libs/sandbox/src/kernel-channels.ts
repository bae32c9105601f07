import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { assertSocketPathFits } from '@bx/runtime';
import { makeSocketFolder } from './socket-folders.js';

export type Channels = [control: Socket, stdout: Socket, stderr: Socket, state: Socket];

interface Listening {
  name: string;
  folder: string;
  connected: Promise<Channels>;
}

/** Listens in a new folder for one kernel's connections, for as long as `start` takes. */
export async function openChannels<T>(
  parent: string,
  start: (listening: Listening) => Promise<T>,
): Promise<T> {
  const name = randomBytes(8).toString('hex');
  const folder = join(parent, name);
  assertSocketPathFits(join(folder, 'control'));
  makeSocketFolder(folder);
  const servers = ['control', 'stdout', 'stderr', 'state'].map((channel) =>
    createServer().listen(join(folder, channel)),
  );
  try {
    const connected = Promise.all(servers.map(acceptOne)) as Promise<Channels>;
    connected.catch(() => undefined);
    return await start({ name, folder, connected });
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  } finally {
    // Closing also removes the paths, so user code finds only the proxy's socket.
    for (const server of servers) server.close();
  }
}

async function acceptOne(server: Server): Promise<Socket> {
  const [socket] = (await once(server, 'connection')) as [Socket];
  // Every error is followed by a close event, which the sandbox acts on.
  return socket.on('error', () => undefined);
}
