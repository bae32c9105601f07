import { MAX_TASKS } from '../kill-reasons.js';
import { procField, procStat } from '../process-tree.js';
import type { Limiter } from './limiter.js';

const MS_PER_CLOCK_TICK = 10;
/** utime, stime, cutime and cstime, counted from the state field of /proc/PID/stat. */
const CPU_FIELDS = [11, 15] as const;

/**
 * For hosts that delegate no cgroup: measures the process tree on each tick of the watchdog.
 * A cell can overshoot between ticks, up to the rlimits that every sandbox has.
 */
export const watchdogLimiter: Limiter = {
  name: 'rlimits',
  confine(tree, _name, maxTasks = MAX_TASKS) {
    let memoryBytes = Infinity;
    const total = (file: string, field: string): number =>
      sum(tree.members().map((pid) => parseInt(procField(pid, file, field) ?? '0', 10)));
    const isOver = (file: string, field: string): boolean =>
      total(file, field) * 1024 > memoryBytes;

    return Promise.resolve({
      isEnforced: false,
      limitMemory: (bytes) => void (memoryBytes = bytes),
      limitCpuAndTasks: (_cpus, tasks) => void (maxTasks = tasks),
      cpuMs() {
        const ticks = tree.members().flatMap((pid) => procStat(pid).slice(...CPU_FIELDS));
        return sum(ticks.map(Number)) * MS_PER_CLOCK_TICK;
      },
      freeBytes: () => memoryBytes - total('smaps_rollup', 'Pss_Anon') * 1024,
      breach() {
        if (total('status', 'Threads') > maxTasks) return 'process_limit';
        // The first figure is cheap but counts shared pages in full; the second is exact.
        const tooMuch = isOver('status', 'RssAnon') && isOver('smaps_rollup', 'Pss_Anon');
        return tooMuch ? 'out_of_memory' : undefined;
      },
      release: () => Promise.resolve(),
    });
  },
};

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
