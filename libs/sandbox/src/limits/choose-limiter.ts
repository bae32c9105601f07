import { BxError, messageOf } from '@bx/contract';
import { cgroupV1 } from './cgroup-v1.js';
import { cgroupV2 } from './cgroup-v2.js';
import { CgroupLimiter } from './cgroup.limiter.js';
import type { Limiter } from './limiter.js';
import { watchdogLimiter } from './watchdog.limiter.js';

/** The strongest limiter that this host delegates to us. */
export function chooseLimiter(setting: string): Limiter {
  if (setting === 'off') return withoutCgroups(['BX_CGROUP is off']);
  if (setting !== 'auto') {
    try {
      return new CgroupLimiter(cgroupV2(setting));
    } catch (cause) {
      const message = `BX_CGROUP must be auto, off or a delegated cgroup v2 folder: ${messageOf(cause)}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    }
  }

  const obstacles: string[] = [];
  for (const layout of [cgroupV2, cgroupV1]) {
    try {
      return new CgroupLimiter(layout());
    } catch (error) {
      obstacles.push(messageOf(error));
    }
  }
  return withoutCgroups(obstacles);
}

function withoutCgroups(obstacles: string[]): Limiter {
  const warning = `No cgroup can be made for a sandbox (${obstacles.join('; ')}). CPU is not capped, and a cell can pass its memory limit until the watchdog next looks.`;
  return { ...watchdogLimiter, warning };
}
