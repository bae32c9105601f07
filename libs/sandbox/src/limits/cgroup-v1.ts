import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CgroupLayout, counter, lines, ownCgroup, writeIfPresent } from './cgroup-layout.js';

export function cgroupV1(): CgroupLayout {
  const memory = ownCgroup('memory');
  const pids = ownCgroup('pids');
  const cpu = ownCgroup('cpu');
  const cpuacct = ownCgroup('cpuacct');

  return {
    name: 'cgroup-v1',
    parents: [...new Set([memory, pids, cpu, cpuacct])],
    limitCpuAndTasks(group, cpus, maxTasks) {
      writeFileSync(join(cpu, group, 'cpu.cfs_period_us'), '100000');
      try {
        writeFileSync(join(cpu, group, 'cpu.cfs_quota_us'), String(cpus * 100_000));
      } catch (error) {
        // Version 1 refuses more than a parent has, whose quota then holds.
        if (cpus === 1 || (error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
        writeFileSync(join(cpu, group, 'cpu.cfs_quota_us'), '-1');
      }
      writeFileSync(join(pids, group, 'pids.max'), String(maxTasks));
    },
    limitMemory(group, bytes) {
      // The limit on memory may at no moment pass the one that includes swap.
      const withSwap = join(memory, group, 'memory.memsw.limit_in_bytes');
      writeIfPresent(withSwap, '-1');
      writeFileSync(join(memory, group, 'memory.limit_in_bytes'), String(bytes));
      writeIfPresent(withSwap, String(bytes));
    },
    cpuMs: (group) => Number(lines(join(cpuacct, group, 'cpuacct.usage'))[0]) / 1e6,
    breach(group) {
      if (counter(join(pids, group, 'pids.events'), 'max') > 0) return 'process_limit';
      const kills = counter(join(memory, group, 'memory.oom_control'), 'oom_kill');
      return kills > 0 ? 'out_of_memory' : undefined;
    },
  };
}
