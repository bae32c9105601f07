import type { JailedProcess } from '../jailed-process.js';
import type { Breach } from '../kernel-host.js';
import { MAX_TASKS } from '../kill-reasons.js';
import type { Confinement } from '../limits/limiter.js';

const MB = 2 ** 20;
/** Node itself, its spare threads, and gVisor where that holds it. */
const HOST_MB = 256;
/** A running cell's thread, and the replies that wait outside its heap. */
const THREAD_MB = 256;
/** The heap, the image that it came from, the next image, and the arguments of waiting calls. */
const HEAP_COPIES = 4;
const LOOK_EVERY_MS = 100;

/**
 * Limits a JavaScript host to what its sessions may use together. The limits follow the most that
 * it has held at once, since lowering one before V8 has collected would kill the host.
 */
export class HostLimits {
  private readonly open = { sessions: 0, memoryMb: 0 };
  private readonly most = { sessions: 0, memoryMb: 0 };
  private found: Breach | undefined;
  readonly released: Promise<void>;

  constructor(
    private readonly process: JailedProcess,
    private readonly confinement: Confinement,
    private readonly hostTasksPerTask: number,
  ) {
    const watch = setInterval(() => this.breach(), LOOK_EVERY_MS).unref();
    this.released = process.exited.then(() => {
      clearInterval(watch);
      this.breach();
      return confinement.release();
    });
  }

  /** Makes room for a session. Returns what to call when that has ended. */
  admit(heapMb: number): () => void {
    const { open, most, confinement } = this;
    const memoryMb = HEAP_COPIES * heapMb + THREAD_MB;
    if (open.sessions + 1 > most.sessions) {
      const sessions = open.sessions + 1;
      confinement.limitCpuAndTasks(sessions, (MAX_TASKS + sessions) * this.hostTasksPerTask);
      most.sessions = sessions;
    }
    if (open.memoryMb + memoryMb > most.memoryMb) {
      confinement.limitMemory((HOST_MB + open.memoryMb + memoryMb) * MB);
      most.memoryMb = open.memoryMb + memoryMb;
    }
    open.sessions++;
    open.memoryMb += memoryMb;
    return () => {
      open.sessions--;
      open.memoryMb -= memoryMb;
    };
  }

  /** A host that has broken a limit is ended, and its sessions are restored in the next. */
  breach(): Breach | undefined {
    this.found ??= this.confinement.breach();
    if (this.found) this.process.kill();
    return this.found;
  }
}
