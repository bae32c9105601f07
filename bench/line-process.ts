import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A child process that answers in lines. */
export class LineProcess {
  private readonly child: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  private readonly closed: Promise<unknown>;

  constructor(command: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(command, args, {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.child = child;
    this.lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    this.closed = once(child, 'close');
  }

  send(line: string): void {
    this.child.stdin?.write(`${line}\n`);
  }

  async nextLine(): Promise<string> {
    const next = await this.lines.next();
    if (next.done) throw new Error(`${this.child.spawnargs.join(' ')} stopped`);
    return next.value;
  }

  async stop(): Promise<void> {
    this.child.kill();
    await this.closed;
  }
}
