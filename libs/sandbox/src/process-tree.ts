import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep, setImmediate as yieldTurn } from 'node:timers/promises';

const START_TIME_FIELD = 19;
const PAUSE_DEADLINE_MS = 3000;
const QUICK_POLLS = 20;

/** A sandbox's processes as the host sees them. The root is process 1 of its PID namespace. */
export class ProcessTree {
  private readonly startTime: string | undefined;
  /** After a pause there is no other process, and none can start. */
  private isPaused = false;

  constructor(readonly pid: number) {
    this.startTime = procStat(pid)[START_TIME_FIELD];
  }

  /** The start time tells our process from a later one that was given the same id. */
  get exists(): boolean {
    return !!this.startTime && procStat(this.pid)[START_TIME_FIELD] === this.startTime;
  }

  members(): number[] {
    return this.exists ? [this.pid, ...descendantsOf(this.pid)] : [];
  }

  signal(name: NodeJS.Signals): void {
    if (this.exists) send(this.pid, name);
  }

  kill(): void {
    this.signal('SIGKILL');
  }

  /** Stops the root's threads and kills every other process. False if that does not settle. */
  async pause(): Promise<boolean> {
    const deadline = performance.now() + PAUSE_DEADLINE_MS;
    for (let polls = 0; this.exists && performance.now() < deadline; polls++) {
      send(this.pid, 'SIGSTOP');
      await (polls < QUICK_POLLS ? yieldTurn() : sleep(2));
      const wasStopped = this.isStopped();
      // Only a root that waits for a child, as after vfork, needs that child ended before it stops.
      if (!wasStopped && polls < QUICK_POLLS) continue;
      const others = descendantsOf(this.pid).filter(isRunning);
      for (const pid of others) send(pid, 'SIGKILL');
      // A dying child can wake its parent, so the root must still be stopped with none left.
      if (wasStopped && others.length === 0 && this.isStopped()) return (this.isPaused = true);
    }
    return false;
  }

  /** Stops every process, and ends none. False if that does not settle. */
  async suspend(): Promise<boolean> {
    const deadline = performance.now() + PAUSE_DEADLINE_MS;
    while (this.exists && performance.now() < deadline) {
      const moving = this.members().filter((pid) => /[^TZ]/.test(threadStates(pid).join('')));
      if (moving.length === 0) return true;
      for (const pid of moving) send(pid, 'SIGSTOP');
      await sleep(2);
    }
    return false;
  }

  resume(): void {
    if (this.isPaused) this.signal('SIGCONT');
    else for (const pid of this.members()) send(pid, 'SIGCONT');
    this.isPaused = false;
  }

  private isStopped(): boolean {
    return /^T+$/.test(threadStates(this.pid).join(''));
  }
}

export function childrenOf(pid: number): number[] {
  return threadsOf(pid).flatMap((thread) =>
    readProc(`${pid}/task/${thread}/children`).split(' ').filter(Boolean).map(Number),
  );
}

export function descendantsOf(pid: number): number[] {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}

/** The fields of /proc/PID/stat from the state on; the name before them may hold anything. */
export function procStat(pid: number | string): string[] {
  const stat = readProc(`${pid}/stat`);
  return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ') : [];
}

export function procField(pid: number, file: string, field: string): string | undefined {
  return new RegExp(`^${field}:\\s*(.*)$`, 'm').exec(readProc(`${pid}/${file}`))?.[1];
}

function isRunning(pid: number): boolean {
  return threadStates(pid).some((state) => state !== 'Z');
}

function threadStates(pid: number): string[] {
  return threadsOf(pid).flatMap((thread) => procStat(`${pid}/task/${thread}`).slice(0, 1));
}

// A process can exit at any moment, so each of these treats a failure as "gone".

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    return;
  }
}
