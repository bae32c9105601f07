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
    limitCpuAndTasks(group, maxTasks) {
      writeFileSync(join(cpu, group, 'cpu.cfs_period_us'), '100000');
      writeFileSync(join(cpu, group, 'cpu.cfs_quota_us'), '100000');
      writeFileSync(join(pids, group, 'pids.max'), String(maxTasks));
    },
    limitMemory(group, bytes) {
      writeFileSync(join(memory, group, 'memory.limit_in_bytes'), String(bytes));
      writeIfPresent(join(memory, group, 'memory.memsw.limit_in_bytes'), String(bytes));
    },
    cpuMs: (group) => Number(lines(join(cpuacct, group, 'cpuacct.usage'))[0]) / 1e6,
    breach(group) {
      if (counter(join(pids, group, 'pids.events'), 'max') > 0) return 'process_limit';
      const kills = counter(join(memory, group, 'memory.oom_control'), 'oom_kill');
      return kills > 0 ? 'out_of_memory' : undefined;
    },
  };
}
