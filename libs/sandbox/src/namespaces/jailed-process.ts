import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { BxError } from '@bx/errors';
import { readLines } from '@bx/json';

const MAX_LINE_BYTES = 256 * 1024;
const KEPT_STDERR_CHARS = 2000;

const NAMESPACE_ADVICE =
  'This host may forbid user namespaces; docs/install.md says how to allow them.';

/** A long-lived process inside bubblewrap that is spoken to in lines. */
export class JailedProcess {
  alive = true;
  /** Resolves, when the process has gone, to an error that says why. */
  readonly exited: Promise<BxError>;
  private readonly child: ChildProcessWithoutNullStreams;
  private stderr = '';

  constructor(
    private readonly role: string,
    jailArguments: string[],
    onLine: (line: string) => void,
    /** For a program that does not install one itself. */
    syscallFilter?: Buffer,
  ) {
    // Its own process group keeps Ctrl-C from reaching it before the worker has drained.
    this.child = spawn('bwrap', [...(syscallFilter ? ['--seccomp', '3'] : []), ...jailArguments], {
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', syscallFilter ? 'pipe' : 'ignore'],
    }) as ChildProcessWithoutNullStreams;
    (this.child.stdio[3] as Writable | null)?.on('error', () => this.kill()).end(syscallFilter);
    this.child.stdin.on('error', () => this.kill());
    this.child.stderr.on('data', (chunk: Buffer) => {
      this.stderr = (this.stderr + chunk.toString()).slice(-KEPT_STDERR_CHARS);
    });
    readLines(this.child.stdout, {
      maxBytes: MAX_LINE_BYTES,
      onLine,
      onOverflow: () => this.kill(),
    });

    this.exited = new Promise((resolve) => {
      this.child.on('error', (error) => {
        this.stderr = `bubblewrap (bwrap) cannot be started: ${error.message}`;
      });
      this.child.on('close', () => {
        this.alive = false;
        resolve(this.failure('stopped'));
      });
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  send(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }

  kill(): void {
    this.alive = false;
    this.child.kill('SIGKILL');
  }

  failure(what: string): BxError {
    const cause = this.stderr.trim();
    const advice = /namespace|uid.map|unshare|RTM_NEWADDR/i.test(cause) ? NAMESPACE_ADVICE : '';
    const message = [`The sandbox's ${this.role} ${what}.`, cause, advice].filter(Boolean);
    return new BxError('sandbox_unavailable', message.join('\n'));
  }
}
