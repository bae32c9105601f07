import { globSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { familyOf, pssMb } from '../memory.js';
import type { Roles } from '../roles.js';

export type Census = Record<
  | 'memory, MB'
  | 'descriptors'
  | 'sockets'
  | 'socket files'
  | 'processes'
  | 'cgroups'
  | 'Redis keys',
  number
>;

/** The roles must have been started with this. */
export const CENSUS_ENV = {
  NODE_OPTIONS: `--expose-gc --import ${import.meta.resolve('./collect-garbage.js')}`,
};
const COLLECTION_MS = 3000;

/** What the three roles and their sandboxes hold. */
export async function takeCensus(
  { processes, redisUrl }: Roles,
  socketDir: string,
): Promise<Census> {
  for (const { pid } of Object.values(processes)) process.kill(pid, 'SIGUSR2');
  await sleep(COLLECTION_MS);
  const pids = Object.values(processes).flatMap(({ pid }) => familyOf(pid));
  const descriptors = pids.flatMap(descriptorsOf);
  const groups = globSync(`/sys/fs/cgroup/**/bx-${processes.worker.pid}-*/cgroup.procs`);
  const redis = new Redis(redisUrl);
  const keys = await redis.keys('*').finally(() => redis.disconnect());
  return {
    'memory, MB': Math.round(pssMb(pids)),
    descriptors: descriptors.length,
    sockets: descriptors.filter((target) => target.startsWith('socket:')).length,
    'socket files': globSync(`${socketDir}/w*/*/*/*`).length,
    processes: pids.length,
    cgroups: new Set(groups.map((file) => dirname(file))).size,
    // BullMQ sets this one on a timer, and it expires by itself.
    // These come and go with each tick, whatever the load.
    'Redis keys': keys.filter((key) => !/:stalled-check$|:jobs:/.test(key)).length,
  };
}

function descriptorsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).map((name) => readlinkSync(`/proc/${pid}/fd/${name}`));
  } catch (error) {
    // One was closed while they were being listed.
    if ((error as NodeJS.ErrnoException).syscall === 'readlink') return descriptorsOf(pid);
    throw error;
  }
}
