import { existsSync } from 'node:fs';
import { freemem } from 'node:os';
import { dirname, join } from 'node:path';
import { counter, lines, ownCgroup } from './cgroup-layout.js';

const VERSIONS = [
  { limit: 'memory.max', usage: 'memory.current', prefix: '' },
  { limit: 'memory.limit_in_bytes', usage: 'memory.usage_in_bytes', prefix: 'total_' },
];

/** How much more a cgroup may take. Cached files count as free, since the system can drop them. */
export function freeBytesIn(folder: string): number {
  const files = VERSIONS.find(({ limit }) => existsSync(join(folder, limit)));
  const read = (name: string): number => Number(lines(join(folder, name))[0]);
  const limit = files ? read(files.limit) : NaN;
  if (!files || Number.isNaN(limit)) return Infinity;

  const cached = (kind: string): number =>
    counter(join(folder, 'memory.stat'), `${files.prefix}${kind}_file`);
  return limit - read(files.usage) + cached('active') + cached('inactive');
}

/** What is left for this process and its sandboxes, on the host and in every cgroup around them. */
export function freeBytes(ownFolder = ownMemoryCgroup()): number {
  let least = freemem();
  for (let folder = ownFolder; folder !== '/'; folder = dirname(folder)) {
    least = Math.min(least, freeBytesIn(folder));
  }
  return least;
}

function ownMemoryCgroup(): string {
  for (const controller of ['memory', undefined]) {
    try {
      return ownCgroup(controller);
    } catch {
      // This version of cgroups is not mounted.
    }
  }
  return '/';
}
