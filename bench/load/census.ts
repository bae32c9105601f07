import { globSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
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

/** What the three roles and their sandboxes hold. */
export async function takeCensus(
  { processes, redisUrl }: Roles,
  socketDir: string,
): Promise<Census> {
  const pids = Object.values(processes).flatMap(({ pid }) => familyOf(pid));
  const descriptors = pids.flatMap(descriptorsOf);
  const groups = globSync(`/sys/fs/cgroup/**/bx-${processes.worker.pid}-*/cgroup.procs`);
  const redis = new Redis(redisUrl);
  return {
    'memory, MB': Math.round(pssMb(pids)),
    descriptors: descriptors.length,
    sockets: descriptors.filter((target) => target.startsWith('socket:')).length,
    'socket files': globSync(`${socketDir}/w*/*/*/*`).length,
    processes: pids.length,
    cgroups: new Set(groups.map((file) => dirname(file))).size,
    'Redis keys': await redis.dbsize().finally(() => redis.disconnect()),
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
