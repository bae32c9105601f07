import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { descendantsOf } from '../process-tree.js';
import { type CgroupLayout, counter, lines, ownCgroup, writeIfPresent } from './cgroup-layout.js';

const CONTROLLERS = ['cpu', 'memory', 'pids'];
const PLATFORM_LEAF = 'bx-platform';

export function cgroupV2(parent = ownParent()): CgroupLayout {
  const offered = lines(join(parent, 'cgroup.controllers')).join(' ').split(' ');
  const missing = CONTROLLERS.filter((controller) => !offered.includes(controller));
  if (missing.length > 0) throw new Error(`${parent} lacks the controllers ${missing.join(', ')}`);
  vacate(parent);
  // Kubernetes sets this, so that at a container's limit everything in it is killed together.
  writeIfPresent(join(parent, 'memory.oom.group'), '0');
  writeFileSync(join(parent, 'cgroup.subtree_control'), `+${CONTROLLERS.join(' +')}`);

  return {
    name: 'cgroup-v2',
    parents: [parent],
    limitCpuAndTasks(group, cpus, maxTasks) {
      writeFileSync(join(parent, group, 'cpu.max'), `${cpus * 100_000} 100000`);
      writeFileSync(join(parent, group, 'pids.max'), String(maxTasks));
    },
    limitMemory(group, bytes) {
      writeFileSync(join(parent, group, 'memory.max'), String(bytes));
      writeIfPresent(join(parent, group, 'memory.swap.max'), '0');
    },
    cpuMs: (group) => counter(join(parent, group, 'cpu.stat'), 'usage_usec') / 1000,
    breach(group) {
      if (counter(join(parent, group, 'pids.events'), 'max') > 0) return 'process_limit';
      const kills = counter(join(parent, group, 'memory.events'), 'oom_kill');
      return kills > 0 ? 'out_of_memory' : undefined;
    },
  };
}

function ownParent(): string {
  const own = ownCgroup();
  return basename(own) === PLATFORM_LEAF ? dirname(own) : own;
}

/** A cgroup with controlled children can hold no process, and we move only our own. */
function vacate(parent: string): void {
  const members = lines(join(parent, 'cgroup.procs')).map(Number);
  if (members.length === 0) return;
  const ours = new Set([process.pid, ...descendantsOf(process.pid)]);
  // With process 1 in it, the cgroup is our container's, and so is everything else there.
  const isOurs = members.includes(1) || members.every((pid) => ours.has(pid));
  if (!isOurs) throw new Error(`${parent} holds other processes`);

  mkdirSync(join(parent, PLATFORM_LEAF), { recursive: true });
  for (const pid of members) {
    try {
      writeFileSync(join(parent, PLATFORM_LEAF, 'cgroup.procs'), `${pid}`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}
