import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/contract';
import { findProgram } from './programs.js';

const START_DEADLINE_MS = 120_000;
const STOP_DEADLINE_MS = 10_000;
const KEPT_OUTPUT_CHARS = 2000;

export interface PrivateServer {
  url: string;
  /** For tests and operators who need to signal it. */
  pid: number;
  close(): Promise<void>;
}

/**
 * A program that cannot outlive us. Bubblewrap gives it that, and under root an ordinary user's
 * id, without which Postgres will not start. It is not a sandbox.
 */
export class Supervised {
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcess;
  private output = '';
  private running = true;

  constructor(
    private readonly name: string,
    command: string[],
  ) {
    const identity =
      process.getuid?.() === 0 ? ['--unshare-user', '--uid', '65534', '--gid', '65534'] : [];
    const wrapper = ['--dev-bind', '/', '/', '--chdir', '/', '--die-with-parent', ...identity];
    this.child = spawn(findProgram('bwrap'), [...wrapper, ...command], {
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      stdio: ['ignore', 'pipe', 'pipe'],
      // Ctrl-C must reach bx alone, which then stops things in order.
      detached: true,
    });
    const keep = (chunk: Buffer): void => {
      this.output = (this.output + chunk.toString()).slice(-KEPT_OUTPUT_CHARS);
    };
    this.child.stdout?.on('data', keep);
    this.child.stderr?.on('data', keep);
    this.exited = new Promise((resolve) => {
      this.child.on('close', (code) => {
        this.running = false;
        resolve(code);
      });
    });
  }

  /** The program's own id; the child that we started is bubblewrap. */
  get pid(): number {
    const { pid } = this.child;
    return parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10);
  }

  async waitFor(readyLine: RegExp): Promise<void> {
    const deadline = performance.now() + START_DEADLINE_MS;
    while (!readyLine.test(this.output)) {
      if (!this.running || performance.now() > deadline) {
        this.child.kill('SIGKILL');
        throw this.failure();
      }
      await sleep(10);
    }
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    const force = setTimeout(() => this.child.kill('SIGKILL'), STOP_DEADLINE_MS);
    try {
      if (this.running) process.kill(this.pid, signal);
    } catch {
      // It has just exited by itself.
    }
    await this.exited;
    clearTimeout(force);
  }

  failure(): BxError {
    return new BxError(
      'server_failed',
      `The private ${this.name} did not start:\n${this.output.trim()}`,
    );
  }
}
