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

/** Each of these is documented by Debian's runsc of 2022, and by the current one. */
const FLAGS = [
  '--network=none',
  // Only sockets inside its mounts, and it can create none.
  '--host-uds=open',
  '--overlay2=none',
  // The worker makes the cgroup, as for the other driver.
  '--ignore-cgroups',
];

/** Starts programs in gVisor sandboxes, and keeps their bundles where neither they nor the proxy can reach. */
export class Runsc {
  private readonly folder = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));

  constructor(private readonly options: GvisorOptions) {
    // A worker that was killed leaves its folder behind.
    for (const name of globSync(`${PREFIX}*-*`, { cwd: tmpdir() })) {
      const owner = parseInt(name.slice(PREFIX.length), 10);
      if (!existsSync(`/proc/${owner}`)) remove(join(tmpdir(), name));
    }
  }

  static async assertInstalled({ runsc }: GvisorOptions): Promise<void> {
    await promisify(execFile)(runsc, ['--version'], { timeout: 30_000 }).catch((cause: unknown) => {
      const message = `gVisor (BX_RUNSC=${runsc}) does not run: ${messageOf(cause)}\n${ADVICE}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    });
  }

  /** The capabilities are those inside gVisor, and give nothing on the host. */
  launch(program: Program, capabilities: string[] = []): Launch {
    const { runsc, platform } = this.options;
    const id = randomBytes(6).toString('hex');
    const [bundle, state] = [join(this.folder, 'bundles', id), join(this.folder, 'state')];
    writeBundle(bundle, program, capabilities);

    const args = [
      `--root=${state}`,
      ...FLAGS,
      ...(platform ? [`--platform=${platform}`] : []),
      ...['run', `--bundle=${bundle}`, id],
    ];
    const cleanUp = (): void => {
      const leftByAKill = globSync(`*${id}*`, { cwd: state }).map((name) => join(state, name));
      for (const path of [bundle, ...leftByAKill]) remove(path);
    };
    return { command: runsc, args, adviceOn: () => ADVICE, cleanUp };
  }

  close(): void {
    remove(this.folder);
  }
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // A current runsc may leave a network namespace mounted in its state.
  }
}
