import { type Failure, withDeadline } from '@bx/contract';
import { z } from 'zod';
import { JailedProcess } from './jailed-process.js';
import { reportedFailureSchema } from './kernel-report.js';
import type { Launch } from './program.js';
import type { ScanRules } from './sandbox.js';

const SCAN_DEADLINE_MS = 10_000;
const START_DEADLINE_MS = 60_000;

const verdictSchema = z.strictObject({ error: reportedFailureSchema.optional() });

/** The worker's handle on a tenant's scanner for one language. It restarts if it dies. */
export class Scanner {
  private process: JailedProcess | undefined;
  private awaited: PromiseWithResolvers<string> | undefined;
  private previous: Promise<unknown> = Promise.resolve();

  constructor(private readonly launch: () => Launch) {}

  /** Scans go one at a time, so that code which crashes the parser fails no other cell. */
  scan(code: string, rules: ScanRules): Promise<Failure | undefined> {
    const verdict = this.previous.then(() => this.ask(JSON.stringify({ code, ...rules })));
    this.previous = verdict.catch(() => undefined);
    return verdict;
  }

  async stop(): Promise<void> {
    this.process?.kill();
    await this.process?.exited;
  }

  private async ask(request: string): Promise<Failure | undefined> {
    const deadlineMs = this.process?.alive ? SCAN_DEADLINE_MS : START_DEADLINE_MS;
    const process = this.process?.alive ? this.process : this.start();
    this.awaited = Promise.withResolvers();
    process.send(request);
    const line = await withDeadline(this.awaited.promise, deadlineMs, () => {
      process.kill();
      return process.failure('took too long over this code');
    });
    return verdictSchema.parse(JSON.parse(line)).error;
  }

  private start(): JailedProcess {
    const onLine = (line: string): void => this.awaited?.resolve(line);
    const process = new JailedProcess('scanner', this.launch(), onLine);
    void process.exited.then((error) => {
      if (this.process === process) this.awaited?.reject(error);
    });
    return (this.process = process);
  }
}
