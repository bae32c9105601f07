import type { JailedProcess } from '../jailed-process.js';
import { ProcessTree } from '../process-tree.js';
import type { Launch } from '../program.js';
import type { Confinement, Limiter } from './limiter.js';

/** When the host runs short of memory, sandboxes go before the platform does. */
const GATE = 'read -r _ && echo 1000 >/proc/self/oom_score_adj && exec "$@"';

/** Waits for `letIn`, so that the launch is in its cgroup before it starts any other process. */
export function gated(launch: Launch): Launch {
  return {
    ...launch,
    command: '/bin/sh',
    args: ['-c', GATE, 'sh', launch.command, ...launch.args],
  };
}

export async function letIn(
  process: JailedProcess,
  limiter: Limiter,
  name: string,
  maxTasks: number,
): Promise<Confinement> {
  if (!process.pid) throw await process.exited;
  const confinement = await limiter.confine(new ProcessTree(process.pid), name, maxTasks);
  process.send('go');
  return confinement;
}
