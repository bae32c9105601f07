import { BxError, withDeadline } from '@bx/errors';
import { JailedProcess } from '../jailed-process.js';
import type { Launch } from '../program.js';
import type { JavaScriptSettings } from '../sandbox.js';
import { makeSocketFolder } from '../socket-folders.js';
import { HostedKernel, type JavaScriptHost } from './hosted-kernel.js';

const OPEN_DEADLINE_MS = 60_000;

/** One tenant's JavaScript host. It starts on first use, and again if it dies. */
export class JavaScriptPool implements JavaScriptHost {
  private process: JailedProcess | undefined;
  private readonly opening = new Set<(error: Error) => void>();
  private closed = false;

  constructor(
    private readonly folder: string,
    private readonly launch: (folder: string) => Launch,
  ) {
    makeSocketFolder(folder);
  }

  take(settings: JavaScriptSettings): Promise<HostedKernel> {
    return HostedKernel.start(this, this.folder, settings);
  }

  async open(name: string, connected: Promise<unknown>): Promise<void> {
    const process = this.running();
    const failure = Promise.withResolvers<never>();
    this.opening.add(failure.reject);
    process.send(name);
    await withDeadline(Promise.race([connected, failure.promise]), OPEN_DEADLINE_MS, () => {
      process.kill();
      return process.failure('hangs');
    }).finally(() => this.opening.delete(failure.reject));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.process?.kill();
    await this.process?.exited;
  }

  private running(): JailedProcess {
    if (this.closed) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    if (this.process?.alive) return this.process;

    const process = new JailedProcess('JavaScript host', this.launch(this.folder), () => undefined);
    void process.exited.then((error) => {
      if (this.process === process) for (const fail of this.opening) fail(error);
    });
    return (this.process = process);
  }
}
