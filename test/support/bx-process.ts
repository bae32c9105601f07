import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { eventually } from './eventually.js';

const MAIN = join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js');
const OUR_SETTINGS =
  /^(DATABASE_URL|REDIS_URL|NODE_OPTIONS|FORCE_COLOR|BX_(?!PYTHON|FONT|RUNSC).*)$/;

export interface Launch {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
}

/** The built command line, as a real process. It inherits none of the developer's settings. */
export class BxProcess {
  stdout = '';
  stderr = '';
  exitCode: number | null | undefined;
  readonly child;
  readonly exited;

  constructor(args: string[], { env, cwd, input = '' }: Launch = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !OUR_SETTINGS.test(name));
    this.child = spawn(process.execPath, [MAIN, ...args], {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env },
    });
    this.child.stdin.on('error', () => undefined).end(input);
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = once(this.child, 'close').then(([code]) => (this.exitCode = code));
  }

  async waitFor(pattern: RegExp) {
    const find = () => pattern.exec(this.stdout + this.stderr);
    await eventually(() => find() || this.exitCode !== undefined);
    const match = find();
    if (!match) throw new Error(`bx exited with ${this.exitCode}:\n${this.stdout}${this.stderr}`);
    return match;
  }

  async url() {
    return (await this.waitFor(/(?:ready at |"url":")(http:\/\/[\d.]+:\d+)/))[1]!;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }
}

export async function runBx(args: string[], launch?: Launch) {
  const bx = new BxProcess(args, launch);
  await bx.exited;
  return bx;
}
