import { BxError, messageOf } from '@bx/contract';
import { cgroupV1 } from './cgroup-v1.js';
import { cgroupV2 } from './cgroup-v2.js';
import { CgroupLimiter } from './cgroup.limiter.js';
import type { Limiter } from './limiter.js';
import { watchdogLimiter } from './watchdog.limiter.js';

/** The strongest limiter that this host delegates to us. */
export function chooseLimiter(setting: string): Limiter {
  if (setting === 'off') return watchdogLimiter;
  if (setting !== 'auto') {
    try {
      return new CgroupLimiter(cgroupV2(setting));
    } catch (cause) {
      const message = `BX_CGROUP must be auto, off or a delegated cgroup v2 folder: ${messageOf(cause)}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    }
  }

  for (const layout of [cgroupV2, cgroupV1]) {
    try {
      return new CgroupLimiter(layout());
    } catch {
      // Not delegated. The limiter's name tells operators which one is in force.
    }
  }
  return watchdogLimiter;
}
