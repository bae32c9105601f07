import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** A child process that answers in lines. */
export class LineProcess {
  private readonly child: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  private readonly closed: Promise<unknown>;

  constructor(
    command: string,
    args: string[],
    env: NodeJS.ProcessEnv = {},
    answersOn: 'stdout' | 'stderr' = 'stdout',
  ) {
    const child = spawn(command, args, { env: { ...process.env, ...env } });
    child[answersOn === 'stdout' ? 'stderr' : 'stdout'].on('data', (text: Buffer) => {
      process.stderr.write(text);
    });
    this.child = child;
    this.lines = createInterface(child[answersOn])[Symbol.asyncIterator]();
    this.closed = once(child, 'close');
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  send(line: string): void {
    this.child.stdin?.write(`${line}\n`);
  }

  async nextLine(): Promise<string> {
    const next = await this.lines.next();
    if (next.done) throw new Error(`${this.child.spawnargs.join(' ')} stopped`);
    return next.value;
  }

  async close(): Promise<void> {
    this.child.kill();
    await this.closed;
  }
}
