import { join } from 'node:path';
import { keepRunning } from './keep-running.js';
import { type PrivateServer, Supervised } from './private-server.js';
import { findProgram } from './programs.js';

export const REDIS_PROGRAMS = ['valkey-server', 'redis-server'];

/** Redis only wakes processes, so it keeps nothing on disk. */
export async function startRedis(socketDir: string): Promise<PrivateServer> {
  const socket = join(socketDir, 'redis.sock');
  const settings = {
    port: '0',
    unixsocket: socket,
    dir: socketDir,
    save: '',
    'maxmemory-policy': 'noeviction',
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  return keepRunning({
    name: 'Redis',
    url: socket,
    launch: () => new Supervised('Redis', [findProgram(...REDIS_PROGRAMS), ...flags]),
    readyLine: /ready to accept connections/i,
    stopSignal: 'SIGTERM',
  });
}
