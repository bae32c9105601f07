import type { Breach } from '../kernel-host.js';
import type { ProcessTree } from '../process-tree.js';

/** One way of limiting memory, CPU and processes. */
export interface Limiter {
  readonly name: 'cgroup-v2' | 'cgroup-v1' | 'rlimits';
  /** Why there is no cgroup, and what follows from that. */
  readonly warning?: string;
  confine(tree: ProcessTree, name: string, maxTasks?: number): Promise<Confinement>;
}

export interface Confinement {
  /** The operating system holds the sandbox to its limits, so a breach need not be found at once. */
  readonly isEnforced: boolean;
  limitMemory(bytes: number): void;
  limitCpuAndTasks(cpus: number, maxTasks: number): void;
  cpuMs(): number;
  freeBytes(): number;
  breach(): Breach | undefined;
  /** Call once the processes are killed. */
  release(): Promise<void>;
}
