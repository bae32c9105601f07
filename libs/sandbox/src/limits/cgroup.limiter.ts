import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_TASKS } from '../kill-reasons.js';
import type { ProcessTree } from '../process-tree.js';
import type { CgroupLayout } from './cgroup-layout.js';
import { freeBytesIn } from './free-memory.js';
import type { Confinement, Limiter } from './limiter.js';

const REMOVAL_ATTEMPTS = 500;

export class CgroupLimiter implements Limiter {
  readonly name: Limiter['name'];

  /** Throws unless we can create and configure a group. */
  constructor(private readonly layout: CgroupLayout) {
    this.name = layout.name;
    this.removeAbandoned();
    const probe = groupName('probe');
    try {
      this.create(probe, MAX_TASKS);
      layout.limitMemory(probe, 2 ** 30);
    } finally {
      this.remove(probe);
    }
  }

  async confine(tree: ProcessTree, name: string, maxTasks = MAX_TASKS): Promise<Confinement> {
    const { layout } = this;
    const group = groupName(name);
    let released = false;
    const release = async (): Promise<void> => {
      released = true;
      // A group stays busy until its killed processes have finished exiting.
      for (let attempt = 0; attempt < REMOVAL_ATTEMPTS && !this.remove(group); attempt++) {
        await sleep(10);
      }
    };

    try {
      this.create(group, maxTasks);
      // Moving a process can block for tens of milliseconds, so it stays off the event loop.
      for (const parent of layout.parents) {
        await writeFile(join(parent, group, 'cgroup.procs'), String(tree.pid));
      }
    } catch (error) {
      tree.kill();
      await release();
      throw error;
    }
    return {
      isEnforced: true,
      limitMemory: (bytes) => layout.limitMemory(group, bytes),
      limitCpuAndTasks: (cpus, tasks) => layout.limitCpuAndTasks(group, cpus, tasks),
      cpuMs: () => (released ? 0 : layout.cpuMs(group)),
      freeBytes: () => Math.min(...layout.parents.map((one) => freeBytesIn(join(one, group)))),
      breach: () => (released ? undefined : layout.breach(group)),
      release,
    };
  }

  private create(group: string, maxTasks: number): void {
    for (const parent of this.layout.parents) mkdirSync(join(parent, group));
    this.layout.limitCpuAndTasks(group, 1, maxTasks);
  }

  private remove(group: string): boolean {
    const folders = this.layout.parents.map((parent) => join(parent, group));
    for (const folder of folders) {
      try {
        rmdirSync(folder);
      } catch {
        // Busy or already gone; the result says which.
      }
    }
    return !folders.some((folder) => existsSync(folder));
  }

  /** A worker that was killed leaves its empty groups behind. */
  private removeAbandoned(): void {
    for (const group of this.layout.parents.flatMap((parent) => readdirSync(parent))) {
      const owner = /^bx-(\d+)-/.exec(group)?.[1];
      if (owner && !existsSync(`/proc/${owner}`)) this.remove(group);
    }
  }
}

function groupName(sandbox: string): string {
  return `bx-${process.pid}-${sandbox}`;
}
