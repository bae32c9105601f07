import { descendantsOf, procField, procStat } from '@bx/sandbox';

const EXIT_SIGNAL_FIELD = 35;
const SIGKILL = '9';

/** A process and its descendants, but not a private Postgres or Redis. */
export function familyOf(pid: number): number[] {
  const isServer = (one: number): boolean =>
    /^(postgres|redis|valkey)/.test(procField(one, 'status', 'Name') ?? '');
  return [pid, ...descendantsOf(pid).filter((one) => !isServer(one))];
}

/** Proportional set size: a page that several processes share is split between them. */
export function pssMb(pids: number[], field = 'Pss'): number {
  return pids
    .filter((pid) => !isSystrapThread(pid))
    .reduce((sum, pid) => sum + megabytes(procField(pid, 'smaps_rollup', field)), 0);
}

/** gVisor runs code in processes that share their parent's address space, and so report all of it again. */
function isSystrapThread(pid: number): boolean {
  return procStat(pid)[EXIT_SIGNAL_FIELD] === SIGKILL;
}

export function residentMb(pid: number): number {
  return megabytes(procField(pid, 'status', 'VmRSS'));
}

/** The most that a process has had resident since it started. */
export function peakMb(pid: number): number {
  return megabytes(procField(pid, 'status', 'VmHWM'));
}

function megabytes(kilobytes = '0'): number {
  return parseInt(kilobytes) / 1024;
}
