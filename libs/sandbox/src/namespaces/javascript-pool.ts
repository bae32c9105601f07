import { mkdirSync } from 'node:fs';
import { BxError, withDeadline } from '@bx/errors';
import { HostedKernel, type JavaScriptHost } from '../javascript/hosted-kernel.js';
import type { JavaScriptSettings } from '../sandbox.js';
import { JailedProcess } from './jailed-process.js';
import type { JavaScriptJail } from './javascript-jail.js';
import { Scanner } from './scanner.js';

const OPEN_DEADLINE_MS = 60_000;

/** One tenant's JavaScript host and scanner. Each starts on first use, and again if it dies. */
export class JavaScriptPool implements JavaScriptHost {
  readonly scanner: Scanner;
  private process: JailedProcess | undefined;
  private readonly opening = new Set<(error: Error) => void>();
  private closed = false;

  constructor(
    private readonly jail: JavaScriptJail,
    private readonly folder: string,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.scanner = new Scanner(jail.scanner(), jail.syscallFilter);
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
    await Promise.all([this.process?.exited, this.scanner.stop()]);
  }

  private running(): JailedProcess {
    if (this.closed) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    if (this.process?.alive) return this.process;

    const { jail, folder } = this;
    const ignore = (): void => undefined;
    const process = new JailedProcess(
      'JavaScript host',
      jail.host(folder),
      ignore,
      jail.syscallFilter,
    );
    void process.exited.then((error) => {
      if (this.process === process) for (const fail of this.opening) fail(error);
    });
    return (this.process = process);
  }
}
