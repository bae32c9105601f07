import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { BxError, messageOf } from '@bx/errors';
import { findRuntimeFiles, KERNEL, NODE } from '../javascript/runtime-files.js';
import { isolated } from './isolation.js';

const SCANNER_HEAP_MB = 256;

/** Builds bubblewrap's arguments for Node. Everything it can see of the host is listed here. */
export class JavaScriptJail {
  private readonly files = findRuntimeFiles();

  private constructor(readonly syscallFilter: Buffer) {}

  /** The filter is the one that Python's sandboxes have, and their code compiles it. */
  static async around(python: string): Promise<JavaScriptJail> {
    const { stdout } = await promisify(execFile)(
      python,
      ['-B', '-E', '-s', '-m', 'bx_kernel.export_filter'],
      { cwd: join(PACKAGE_ROOT, 'sandbox-images/python'), encoding: 'buffer', timeout: 30_000 },
    ).catch((cause: unknown) => {
      const message = `The syscall filter cannot be compiled: ${messageOf(cause)}`;
      throw new BxError('sandbox_unavailable', message, { cause });
    });
    return new JavaScriptJail(stdout);
  }

  get engine(): string {
    return this.files.engine;
  }

  host(socketDir: string): string[] {
    const sockets = ['--ro-bind', socketDir, '/run/sandboxes'];
    return this.command([sockets], ['--expose-gc', `${KERNEL}/host/main.js`]);
  }

  scanner(): string[] {
    return this.command([], [`--max-old-space-size=${SCANNER_HEAP_MB}`, `${KERNEL}/scanner.js`]);
  }

  private command(more: string[][], nodeArguments: string[]): string[] {
    const { mounts, libraryPath } = this.files;
    const runtime = [...mounts].map(([inside, outside]) => ['--ro-bind', outside, inside]);
    const environment = {
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      LD_LIBRARY_PATH: libraryPath,
      // Otherwise the C library keeps freed images, in a pool for each thread.
      MALLOC_MMAP_THRESHOLD_: '131072',
    };
    return isolated(environment, [...runtime, ...more], [NODE, ...nodeArguments]);
  }
}
