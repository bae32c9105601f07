import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Breach } from '../kernel-host.js';

/** Where one version of cgroups keeps its files. `group` names a child of the parent folders. */
export interface CgroupLayout {
  readonly name: 'cgroup-v2' | 'cgroup-v1';
  readonly parents: string[];
  limitCpuAndTasks(group: string, cpus: number, maxTasks: number): void;
  limitMemory(group: string, bytes: number): void;
  cpuMs(group: string): number;
  breach(group: string): Breach | undefined;
}

/** This process's folder in the v1 hierarchy of a controller, or without one, in the v2 tree. */
export function ownCgroup(controller?: string): string {
  const has = (list = ''): boolean => list.split(',').includes(controller ?? '');
  const membership = lines('/proc/self/cgroup')
    .map((line) => /^\d+:([^:]*):(.*)$/.exec(line))
    .find((match) => match && has(match[1]))?.[2];

  for (const line of lines('/proc/self/mountinfo')) {
    const [mount = '', filesystem = ''] = line.split(' - ');
    const [, , , root = '/', mountPoint = ''] = mount.split(' ');
    const [type, , options] = filesystem.split(' ');
    const matches = controller ? type === 'cgroup' && has(options) : type === 'cgroup2';
    if (matches && membership) return join(mountPoint, relative(root, membership));
  }
  throw new Error(`no ${controller ?? 'v2'} cgroup is mounted`);
}

export function lines(path: string): string[] {
  return readFileSync(path, 'utf8').split('\n').filter(Boolean);
}

/** Reads one line of a file of `name value` lines. */
export function counter(path: string, name: string): number {
  const line = lines(path).find((candidate) => candidate.startsWith(`${name} `));
  return Number(line?.slice(name.length) ?? 0);
}

/** For files that only some hosts have, such as those where swap is accounted. */
export function writeIfPresent(path: string, value: string): void {
  if (existsSync(path)) writeFileSync(path, value);
}
