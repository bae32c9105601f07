import { randomBytes } from 'node:crypto';
import { BxError, withDeadline } from '@bx/contract';
import { JailedProcess } from '../jailed-process.js';
import { MAX_TASKS } from '../kill-reasons.js';
import { gated, letIn } from '../limits/gate.js';
import type { Limiter } from '../limits/limiter.js';
import type { Launch } from '../program.js';
import type { JavaScriptSettings } from '../sandbox.js';
import { makeSocketFolder } from '../socket-folders.js';
import { HostLimits } from './host-limits.js';
import { HostedKernel, type JavaScriptHost, type Seat } from './hosted-kernel.js';

const OPEN_DEADLINE_MS = 60_000;

interface Host {
  process: JailedProcess;
  limits: Promise<HostLimits>;
}

/** One tenant's JavaScript host. It starts on first use, and again if it dies. */
export class JavaScriptPool implements JavaScriptHost {
  private host: Host | undefined;
  private readonly opening = new Set<(error: Error) => void>();
  private closed = false;

  constructor(
    private readonly folder: string,
    private readonly launch: (folder: string) => Launch,
    private readonly isolation: { limiter: Limiter; hostTasksPerTask: number },
  ) {
    makeSocketFolder(folder);
  }

  take(settings: JavaScriptSettings): Promise<HostedKernel> {
    return HostedKernel.start(this, this.folder, settings);
  }

  async open(name: string, memoryMb: number, connected: Promise<unknown>): Promise<Seat> {
    const host = this.running();
    const { process } = host;
    const limits = await host.limits;
    if (!process.alive) throw await process.exited;
    const leave = limits.admit(memoryMb);
    const failure = Promise.withResolvers<never>();
    this.opening.add(failure.reject);
    process.send(name);
    await withDeadline(Promise.race([connected, failure.promise]), OPEN_DEADLINE_MS, () => {
      process.kill();
      return process.failure('hangs');
    }).finally(() => this.opening.delete(failure.reject));
    return { leave, breach: () => limits.breach() };
  }

  async close(): Promise<void> {
    this.closed = true;
    this.host?.process.kill();
    const limits = await this.host?.limits.catch(() => undefined);
    await Promise.all([this.host?.process.exited, limits?.released]);
  }

  private running(): Host {
    if (this.closed) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    if (this.host?.process.alive) return this.host;

    const launch = gated(this.launch(this.folder));
    const process = new JailedProcess('JavaScript host', launch, () => undefined);
    void process.exited.then((error) => {
      if (this.host?.process === process) for (const fail of this.opening) fail(error);
    });
    const { limiter, hostTasksPerTask } = this.isolation;
    const group = `js-${randomBytes(6).toString('hex')}`;
    const limits = letIn(process, limiter, group, MAX_TASKS * hostTasksPerTask).then(
      (confinement) => new HostLimits(process, confinement, hostTasksPerTask),
    );
    return (this.host = { process, limits });
  }
}
