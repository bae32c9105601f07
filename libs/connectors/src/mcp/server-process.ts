import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Writable } from 'node:stream';
import type { McpConfig } from '@bx/config';
import { confine } from './confinement/confine.js';
import { attempt } from './confinement/paths.js';

/** All that a server gets of the proxy's environment, which holds other systems' secrets. */
const INHERITED = ['PATH', 'LANG', 'TZ'];
const INHERITED_UNCONFINED = [...INHERITED, 'HOME', 'TMPDIR'];

export interface ServerProcess {
  child: ChildProcessWithoutNullStreams;
  /** Reaches the server and whatever it has started. */
  signal(signal: NodeJS.Signals): void;
}

/** Does all that takes time, so that the caller can still decide not to start it. */
export async function prepareServer(config: McpConfig): Promise<() => ServerProcess> {
  const { command = '', args, cwd } = config;
  if (!config.confined) {
    const env = environmentOf(config, INHERITED_UNCONFINED);
    return () => {
      const child = spawn(command, args, { cwd, env, detached: true });
      return { child, signal: (signal) => signalGroup(child.pid, signal) };
    };
  }

  const options = await confine(config, environmentOf(config, INHERITED));
  return () => {
    const child = spawn('bwrap', ['--args', '3', '--', command, ...args], {
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    // The options hold the server's secrets, which a command line would show to every user.
    (child.stdio[3] as Writable).on('error', () => undefined).end(`${options.join('\0')}\0`);
    // Any signal ends bubblewrap, and the server with it, so a polite one goes past it.
    const signal = (name: NodeJS.Signals): void =>
      signalGroup(name === 'SIGKILL' ? child.pid : firstChildOf(child.pid), name);
    return { child, signal };
  };
}

function environmentOf({ env }: McpConfig, inherited: string[]): Record<string, string> {
  return Object.fromEntries([
    ...inherited.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : [])),
    ...Object.entries(env).map(([name, { value }]) => [name, value] as const),
  ]);
}

function firstChildOf(pid: number | undefined): number | undefined {
  return attempt(() => parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10));
}

/** The group may be empty already. */
function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  if (leader) attempt(() => process.kill(-leader, signal));
}
