import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const here = dirname(fileURLToPath(import.meta.url));
const repository = join(here, '../..');

/** The only real programs on the fake host's PATH: nothing here can install anything. */
const BASIC_PROGRAMS = `base64 bash cat cp dirname find flock id mkdir mktemp od readlink rm sh
  sha256sum sha512sum sleep tail touch tr uname`.split(/\s+/);

export interface Launch {
  env?: Record<string, string>;
  input?: string;
  terminal?: boolean;
  launcher?: string;
}

export interface Outcome {
  status: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** What the stand-in for Node reported; empty if the command line never started. */
  cli: Record<string, string>;
}

/** A checkout with the real launcher, on a host whose programs are stand-ins that log calls. */
export class FakeHost {
  readonly folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'bx-launcher-')));
  readonly checkout = join(this.folder, 'my checkout');
  readonly cache = join(this.folder, '.cache/bx');
  private readonly bin = join(this.folder, 'bin');
  private readonly callLog = join(this.folder, 'calls');

  constructor() {
    for (const path of ['bin', 'setup', 'sandbox-images/python']) {
      fs.cpSync(join(repository, path), join(this.checkout, path), { recursive: true });
    }
    for (const path of ['tsconfig.json', 'nest-cli.json', 'package-lock.json', 'apps/a.ts']) {
      this.write(path, '');
    }
    fs.mkdirSync(this.bin);
    for (const name of BASIC_PROGRAMS) fs.symlinkSync(realProgram(name), join(this.bin, name));
    this.define('dpkg', 'true');
    fs.writeFileSync(this.callLog, '');
  }

  write(path: string, content: string): void {
    const file = join(this.checkout, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }

  install(...standIns: string[]): void {
    for (const name of standIns) fs.cpSync(join(here, 'stand-ins', name), join(this.bin, name));
  }

  uninstall(name: string): void {
    fs.rmSync(join(this.bin, name), { force: true });
  }

  /** Adds or replaces a program with one line of shell. */
  define(name: string, line: string): void {
    this.uninstall(name);
    fs.writeFileSync(join(this.bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  }

  calls(program = ''): string[] {
    const lines = fs.readFileSync(this.callLog, 'utf8').split('\n');
    return lines.filter((line) => line !== '' && line.startsWith(program));
  }

  start(args: string[], launch: Launch = {}): { child: ChildProcess; outcome: Promise<Outcome> } {
    const command = [launch.launcher ?? join(this.checkout, 'bin/bx'), ...args];
    if (launch.terminal) {
      command.unshift(process.env.BX_PYTHON ?? '/usr/bin/python3', join(here, 'in_terminal.py'));
    }
    const child = spawn(command[0]!, command.slice(1), {
      cwd: this.folder,
      env: {
        PATH: this.bin,
        HOME: this.folder,
        TMPDIR: this.folder,
        CALLS: this.callLog,
        STAND_INS: join(here, 'stand-ins'),
        BX_PYTHON: join(this.bin, 'sh'),
        BX_FONT: this.callLog,
        ...launch.env,
      },
      stdio: [launch.input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    child.stdin?.end(launch.input);
    return { child, outcome: outcomeOf(child) };
  }

  run(args: string[], launch: Launch = {}): Promise<Outcome> {
    return this.start(args, launch).outcome;
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

async function outcomeOf(child: ChildProcess): Promise<Outcome> {
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout!),
    text(child.stderr!),
    once(child, 'exit'),
  ]);
  const facts = [...stdout.matchAll(/^(\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]);
  return { status, signal, stdout, stderr, cli: Object.fromEntries(facts) };
}

function realProgram(name: string): string {
  const candidates = (process.env.PATH ?? '').split(':').map((folder) => join(folder, name));
  const found = candidates.find((path) => fs.existsSync(path));
  if (!found) throw new Error(`The launcher's tests need ${name} on PATH`);
  return found;
}
