import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { BxError, messageOf } from '@bx/errors';
import { z } from 'zod';
import type { DriverOptions } from '../sandbox.js';
import { isolated } from './isolation.js';

const KERNEL_SOURCE = join(PACKAGE_ROOT, 'sandbox-images/python/bx_kernel');
const SDK_SOURCE = join(PACKAGE_ROOT, 'sdk-stubs/python/bx');

const ENVIRONMENT = {
  HOME: '/tmp',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  PYTHONHASHSEED: '0',
  MPLBACKEND: 'agg',
  MPLCONFIGDIR: '/tmp/.matplotlib',
  // A sandbox has one CPU, and the template must have one thread to fork safely.
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  POLARS_MAX_THREADS: '1',
};

const runtimeSchema = z.object({
  engine: z.string(),
  executable: z.string(),
  mounts: z.array(z.tuple([z.string(), z.string()])),
  environment: z.record(z.string(), z.string()),
});

/** Builds bubblewrap's arguments for Python. Everything it can see of the host is listed here. */
export class Jail {
  private constructor(
    private readonly runtime: z.infer<typeof runtimeSchema>,
    private readonly font: string | undefined,
  ) {}

  static async around({ python, font }: DriverOptions): Promise<Jail> {
    if (font && !existsSync(font)) {
      throw new BxError('sandbox_unavailable', `BX_FONT names ${font}, which does not exist.`);
    }
    try {
      const script = join(KERNEL_SOURCE, 'runtime_paths.py');
      const { stdout } = await promisify(execFile)(python, ['-I', script], { timeout: 30_000 });
      return new Jail(runtimeSchema.parse(JSON.parse(stdout)), font);
    } catch (cause) {
      const message = `The sandbox's Python (BX_PYTHON=${python}) does not run: ${messageOf(cause)}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    }
  }

  get engine(): string {
    return this.runtime.engine;
  }

  /** The template needs /proc and its tenant's sockets; each fork covers both before user code. */
  template(socketDir: string, flags: string[]): string[] {
    const mounts = [
      ['--proc', '/proc'],
      ['--ro-bind', socketDir, '/run/sandboxes'],
      ['--dir', '/run/bx'],
      ['--dir', '/dev/shm'],
      this.font ? ['--ro-bind', this.font, '/opt/bx/fonts/cjk.ttf'] : [],
    ];
    return this.command(mounts, ['bx_kernel.template', ...flags]);
  }

  scanner(): string[] {
    return this.command([], ['bx_kernel.scanner']);
  }

  private command(mounts: string[][], module: string[]): string[] {
    const { runtime } = this;
    return isolated(
      { ...ENVIRONMENT, ...runtime.environment },
      [
        ...runtime.mounts.map((mount) => ['--ro-bind', ...mount]),
        ['--ro-bind', KERNEL_SOURCE, '/opt/bx/bx_kernel'],
        ['--ro-bind', SDK_SOURCE, '/opt/bx/bx'],
        ...mounts,
      ],
      [runtime.executable, '-B', '-P', '-s', '-m', ...module],
    );
  }
}
