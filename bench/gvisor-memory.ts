import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { descendantsOf } from '@bx/sandbox';
import { rounded } from './figures.js';
import { pssMb } from './memory.js';

/** gVisor keeps the memory of the programs inside it in a shared memory file. */
const KINDS = {
  "Python's, MB": 'Pss_Shmem',
  "gVisor's own, MB": 'Pss_Anon',
  'files, MB': 'Pss_File',
};
/** By the name that each gives itself. Those that run the code have none. */
const PROCESSES = { runsc: 'runsc', gofer: 'runsc-gofer', sentry: 'runsc-sandbox', stubs: '' };

/** The PSS of the average sandbox beneath a process, by gVisor's process and kind of memory. */
export function gvisorMemory(pid: number): Record<string, Record<string, number>> {
  const byName = Map.groupBy(descendantsOf(pid), nameOf);
  const sandboxes = byName.get(PROCESSES.sentry)?.length ?? NaN;
  const rowOf = (pids: number[] = []): Record<string, number> =>
    Object.fromEntries(
      Object.entries(KINDS).map(([kind, field]) => [kind, rounded(pssMb(pids, field) / sandboxes)]),
    );
  return Object.fromEntries(
    Object.entries(PROCESSES).map(([title, name]) => [title, rowOf(byName.get(name))]),
  );
}

function nameOf(pid: number): string | undefined {
  try {
    return basename(readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')[0] ?? '');
  } catch {
    return undefined;
  }
}
