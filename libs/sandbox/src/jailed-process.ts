import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { BxError } from '@bx/contract';
import { readLines } from '@bx/runtime';
import { descendantsOf, ProcessTree } from './process-tree.js';
import type { Launch } from './program.js';

const MAX_LINE_BYTES = 256 * 1024;
const KEPT_STDERR_CHARS = 2000;

/** A long-lived process inside a driver's isolation that is spoken to in lines. */
export class JailedProcess {
  alive = true;
  /** Resolves, when the process has gone, to an error that says why. */
  readonly exited: Promise<BxError>;
  private readonly child: ChildProcessWithoutNullStreams;
  private stderr = '';

  constructor(
    private readonly role: string,
    private readonly launch: Launch,
    onLine: (line: string) => void,
  ) {
    const { command, args } = launch;
    // Its own process group keeps Ctrl-C from reaching it before the worker has drained.
    this.child = spawn(command, args, { env: { PATH: process.env.PATH }, detached: true });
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
        this.stderr = `${command === 'bwrap' ? 'bubblewrap (bwrap)' : command} cannot be started: ${error.message}`;
      });
      this.child.on('close', () => {
        this.alive = false;
        launch.cleanUp?.();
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
    const { pid, exitCode, signalCode } = this.child;
    if (!pid || exitCode !== null || signalCode) return;
    // A parent that dies early in its start-up may not take its children with it.
    const children = descendantsOf(pid).map((child) => new ProcessTree(child));
    this.child.kill('SIGKILL');
    for (const child of children) child.kill();
  }

  failure(what: string): BxError {
    const cause = this.stderr.trim();
    const advice = this.launch.adviceOn(cause);
    const message = [`The sandbox's ${this.role} ${what}.`, cause, advice].filter(Boolean);
    return new BxError('sandbox_unavailable', message.join('\n'));
  }
}
