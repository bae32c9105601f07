import { spawnSync } from 'node:child_process';
import { describe } from '@jest/globals';
import { chooseLimiter } from '../../libs/sandbox/src/limits/choose-limiter.js';

function whyNot() {
  if (spawnSync(process.env.BX_RUNSC ?? 'runsc', ['--version']).error) return 'there is no runsc';
  if (process.getuid!() !== 0) return 'runsc needs root';
  return chooseLimiter('auto').name === 'rlimits' ? 'no cgroup is delegated' : undefined;
}

/** Runs a suite on a driver, or skips it with the reason if this host cannot run gVisor. */
export function describeDriver(driver: string, title: string, suite: () => void) {
  const reason = driver === 'gvisor' && whyNot();
  if (reason) describe.skip(`${title} (skipped: ${reason})`, suite);
  else describe(title, suite);
}
