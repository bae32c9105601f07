import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import { z } from 'zod';
import { MAX_TASKS } from './kill-reasons.js';
import type { Mount, Program } from './program.js';
import type { DriverOptions } from './sandbox.js';

const MB = 2 ** 20;
const KERNEL_SOURCE = join(PACKAGE_ROOT, 'sandbox-images/python/bx_kernel');
const SDK_SOURCE = join(PACKAGE_ROOT, 'sdk-stubs/python/bx');
/** Left by the installer, so that no other folder is shown to code by mistake. */
const INSTALLER_MARK = '.bx-libraries';

const ENVIRONMENT = {
  HOME: '/tmp',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  PYTHONHASHSEED: '0',
  PYTHONBREAKPOINT: '0',
  MPLBACKEND: 'agg',
  MPLCONFIGDIR: '/tmp/.matplotlib',
  // A sandbox has one CPU, and the template must have one thread to fork safely.
  OPENBLAS_NUM_THREADS: '1',
  OMP_NUM_THREADS: '1',
  POLARS_MAX_THREADS: '1',
  ARROW_IO_THREADS: '1',
  // DuckDB's only setting from outside. Its import would start a thread for each of the host's CPUs.
  SLURM_CPUS_ON_NODE: '1',
  JOBLIB_MULTIPROCESSING: '0',
  LOKY_MAX_CPU_COUNT: '1',
};

const runtimeSchema = z.object({
  engine: z.string(),
  libraries: z.array(z.string()),
  versions: z.record(z.string(), z.string()),
  executable: z.string(),
  mounts: z.array(z.tuple([z.string(), z.string()])),
  environment: z.record(z.string(), z.string()),
});
type Runtime = z.infer<typeof runtimeSchema>;

/** The sandbox's Python. Everything that it can see of the host is listed here. */
export class PythonRuntime {
  private constructor(
    private readonly runtime: Runtime,
    private readonly font: string | undefined,
  ) {}

  static async find({ python, font, added }: DriverOptions): Promise<PythonRuntime> {
    if (font && !existsSync(font)) {
      throw new BxError('sandbox_unavailable', `BX_FONT names ${font}, which does not exist.`);
    }
    const usesFolder =
      added && added.pins?.length !== 0 && existsSync(join(added.folder, INSTALLER_MARK));
    const runtime = await describeRuntime(python, usesFolder ? [resolve(added.folder)] : []);
    const missing = added?.pins?.filter((pin) => !isInstalled(pin, runtime.versions)) ?? [];
    if (missing.length > 0) {
      throw new BxError(
        'sandbox_unavailable',
        `sandbox.libraries names what is not installed: ${missing.join(', ')}. Run \`bx install-libraries\`.`,
      );
    }
    return new PythonRuntime(runtime, font);
  }

  get engine(): string {
    return this.runtime.engine;
  }

  get libraries(): string[] {
    return this.runtime.libraries;
  }

  program(module: string[], sockets?: Mount): Program {
    const { runtime, font } = this;
    return {
      command: [runtime.executable, '-B', '-P', '-s', '-m', ...module],
      environment: { ...ENVIRONMENT, ...runtime.environment },
      mounts: [
        ...runtime.mounts,
        [KERNEL_SOURCE, '/opt/bx/bx_kernel'],
        [SDK_SOURCE, '/opt/bx/bx'],
        ...(font ? [[font, '/opt/bx/fonts/cjk.ttf'] satisfies Mount] : []),
      ],
      sockets,
    };
  }

  /** Puts a program under the kernel's rlimits and syscall filter, which only Python can install. */
  restricted({ command, environment, mounts, sockets }: Program): Program {
    const module = ['bx_kernel.restricted', JSON.stringify(environment), ...command];
    const starter = this.program(module, sockets);
    const byPlace = new Map([...starter.mounts, ...mounts].map((mount) => [mount[1], mount]));
    return { ...starter, mounts: [...byPlace.values()] };
  }
}

async function describeRuntime(python: string, folders: string[]): Promise<Runtime> {
  try {
    const command = ['-I', join(KERNEL_SOURCE, 'runtime_paths.py'), ...folders];
    const { stdout } = await promisify(execFile)(python, command, { timeout: 30_000 });
    return runtimeSchema.parse(JSON.parse(stdout));
  } catch (cause) {
    const message = `The sandbox's Python (BX_PYTHON=${python}) does not run: ${messageOf(cause)}`;
    throw new BxError('sandbox_unavailable', message, { cause });
  }
}

/** As to pip, `Py-YAML==6` and `py_yaml==6.0` are the same. */
function isInstalled(pin: string, versions: Runtime['versions']): boolean {
  const [name = '', wanted] = pin.toLowerCase().split(/(?:\[.*\])?==/);
  const release = (version = ''): string => version.replace(/(\.0+)+$/, '').replace(/\b0+\B/g, '');
  return release(versions[name.replace(/[-.]+/g, '_')]) === release(wanted);
}

/**
 * Address space is far larger than memory in use, so this stops only hopeless allocations. Those
 * then raise MemoryError, which keeps the session, instead of being killed.
 */
export function rlimitsMessage(memoryMb: number): string {
  const rlimits = { data_bytes: (2 * memoryMb + 1536) * MB, tasks: 2 * MAX_TASKS };
  return `${JSON.stringify({ rlimits })}\n`;
}
