import { withDeadline } from '@bx/contract';
import { JailedProcess } from '../jailed-process.js';
import { childrenOf, procField, ProcessTree } from '../process-tree.js';
import type { Launch } from '../program.js';

const START_DEADLINE_MS = 60_000;
const FORK_DEADLINE_MS = 15_000;

/** The worker's handle on a tenant's fork template (bx_kernel/template.py). */
export class Template {
  private readonly process: JailedProcess;
  private readonly ready = Promise.withResolvers<void>();
  private readonly forking = new Map<string, PromiseWithResolvers<never>>();
  private readonly awaitedPids = new Map<string, (pid: string) => void>();

  constructor(launch: Launch) {
    this.process = new JailedProcess('template', launch, (line) => this.onLine(line));
    void this.process.exited.then((error) => {
      for (const failure of this.forking.values()) failure.reject(error);
      this.ready.resolve();
    });
  }

  get alive(): boolean {
    return this.process.alive;
  }

  /** Forks a sandbox, and resolves once `connected` says that its kernel is confined and up. */
  async fork(name: string, connected: Promise<unknown>): Promise<ProcessTree> {
    await withDeadline(this.ready.promise, START_DEADLINE_MS, () => this.giveUp('did not start'));
    if (!this.alive) throw await this.process.exited;

    const failure = Promise.withResolvers<never>();
    this.forking.set(name, failure);
    const innerPid = new Promise<string>((resolve) => this.awaitedPids.set(name, resolve));
    this.process.send(name);
    try {
      const started = Promise.race([Promise.all([innerPid, connected]), failure.promise]);
      const [pid] = await withDeadline(started, FORK_DEADLINE_MS, () => this.giveUp('hangs'));
      return this.findOnHost(pid);
    } finally {
      this.forking.delete(name);
      this.awaitedPids.delete(name);
    }
  }

  async stop(): Promise<void> {
    this.process.kill();
    await this.process.exited;
  }

  private onLine(line: string): void {
    const [event, name = '', pid = ''] = line.split(' ');
    if (event === 'ready') this.ready.resolve();
    if (event === 'started') this.awaitedPids.get(name)?.(pid);
    if (event === 'failed') {
      // The cause comes on standard error, which may be read a moment later.
      setTimeout(() => this.forking.get(name)?.reject(this.process.failure('cannot fork')), 20);
    }
  }

  /** The template knows a kernel by its id in the template's own PID namespace. */
  private findOnHost(innerPid: string): ProcessTree {
    const [template = 0] = childrenOf(this.process.pid ?? 0);
    const isKernel = (pid: number): boolean =>
      procField(pid, 'status', 'NSpid')?.endsWith(`\t${innerPid}\t1`) ?? false;

    // The kernel is the template's grandchild until the process between them has exited.
    const children = childrenOf(template);
    const pid =
      children.findLast(isKernel) ??
      children.flatMap(childrenOf).find(isKernel) ??
      childrenOf(template).findLast(isKernel);
    if (!pid) throw this.process.failure("forked a process that the host's /proc does not show");
    return new ProcessTree(pid);
  }

  private giveUp(what: string): Error {
    this.process.kill();
    return this.process.failure(what);
  }
}
