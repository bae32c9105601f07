import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BxError, messageOf } from '@bx/contract';
import type { Launch, Program } from '../program.js';
import type { GvisorOptions } from '../sandbox.js';
import { writeBundle } from './bundle.js';

const PREFIX = 'bx-runsc-';
const ADVICE = 'docs/guides/install.md says what runsc needs of the host.';

const FLAGS = [
  '--network=none',
  // Only sockets inside its mounts, and it can create none.
  '--host-uds=open',
  '--overlay2=none',
  // The worker makes the cgroup, as for the other driver.
  '--ignore-cgroups',
];

/** These turn off defaults that Debian 12's runsc does not have, and it would refuse them. */
const FLAGS_IF_KNOWN = {
  // Otherwise the process that runs the code's system calls may open the host's files itself.
  directfs: 'false',
  // A shared one would stay mounted on the host after the worker has gone.
  'gofer-network-namespace': 'new',
};

/** Throws if runsc does not run. */
export async function flagsFor({ runsc, platform }: GvisorOptions): Promise<string[]> {
  const { stdout, stderr } = await promisify(execFile)(runsc, ['flags'], { timeout: 30_000 }).catch(
    (cause: unknown) => {
      const message = `gVisor (BX_RUNSC=${runsc}) does not run: ${messageOf(cause)}\n${ADVICE}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    },
  );
  const known = Object.entries(FLAGS_IF_KNOWN).filter(([name]) =>
    (stdout + stderr).includes(`-${name}`),
  );
  return [
    ...FLAGS,
    ...known.map(([name, value]) => `--${name}=${value}`),
    ...(platform ? [`--platform=${platform}`] : []),
  ];
}

/** Starts programs in gVisor sandboxes, and keeps their bundles where neither they nor the proxy can reach. */
export class Runsc {
  private readonly folder = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));

  constructor(
    private readonly command: string,
    private readonly flags: string[],
  ) {
    // A worker that was killed leaves its folder behind.
    for (const name of globSync(`${PREFIX}*-*`, { cwd: tmpdir() })) {
      const owner = parseInt(name.slice(PREFIX.length), 10);
      if (!existsSync(`/proc/${owner}`)) remove(join(tmpdir(), name));
    }
  }

  /** The capabilities are those inside gVisor, and give nothing on the host. */
  launch(program: Program, capabilities: string[] = []): Launch {
    const id = randomBytes(6).toString('hex');
    const [bundle, state] = [join(this.folder, 'bundles', id), join(this.folder, 'state')];
    writeBundle(bundle, program, capabilities);

    const args = [`--root=${state}`, ...this.flags, 'run', `--bundle=${bundle}`, id];
    const cleanUp = (): void => {
      const leftByAKill = globSync(`*${id}*`, { cwd: state }).map((name) => join(state, name));
      for (const path of [bundle, ...leftByAKill]) remove(path);
    };
    return { command: this.command, args, adviceOn, cleanUp };
  }

  close(): void {
    remove(this.folder);
  }
}

function adviceOn(cause: string): string {
  return /fork\/exec .*permission denied/.test(cause)
    ? 'gVisor starts its kernel as the user nobody, who must be able to reach that program.'
    : ADVICE;
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // The next worker tries again.
  }
}
