import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Program } from '../program.js';

const BUILT = ['sandbox-images/javascript', 'sdk-stubs/javascript'];
const PACKAGES = ['quickjs-wasi', 'decimal.js', 'acorn', 'acorn-walk', 'amaro'];
/** A heap fits only the binaries that made it. */
const BINARIES = '{quickjs.wasm,extensions/*/*.so}';
/**
 * A heap holds its own copy of the guest and the SDK, so those may change freely. Raise this only
 * if the host can no longer serve an earlier guest, which discards every JavaScript snapshot.
 */
const HEAP_FORMAT = 1;
/** The first release named the same format and binaries by a hash that took in the SDK. */
const EARLIER_NAMES: Record<string, string[]> = {
  'quickjs-1-dc75b050d7dae32e': ['quickjs-212dbb75c9b4d3c8'],
};

const NODE = '/opt/node/bin/node';
const KERNEL = '/opt/bx/sandbox-images/javascript';
const SCANNER_HEAP_MB = 256;

/** The sandbox's Node, which is the worker's own. Everything it can see of the host is listed here. */
export class JavaScriptRuntime {
  private readonly libraries = new Map(
    libraryFolders().map((path, at) => [`/opt/node/lib/${at}`, path]),
  );
  /** From a path in the sandbox to one on the host. */
  private readonly mounts = new Map([
    [NODE, process.execPath],
    ...this.libraries,
    // It says that the files are ES modules.
    ['/opt/bx/package.json', join(PACKAGE_ROOT, 'package.json')],
    ...BUILT.map((path) => [`/opt/bx/${path}`, join(PACKAGE_ROOT, 'dist', path)] as const),
    ...PACKAGES.map((name) => [`/opt/bx/node_modules/${name}`, folderOf(name)] as const),
  ]);
  readonly engines = enginesIn(folderOf('quickjs-wasi'));

  host(socketDir: string): Program {
    const program = this.node('--expose-gc', `${KERNEL}/host/main.js`);
    return { ...program, sockets: [socketDir, '/run/sandboxes'] };
  }

  scanner(): Program {
    return this.node(`--max-old-space-size=${SCANNER_HEAP_MB}`, `${KERNEL}/scanner.js`);
  }

  private node(...args: string[]): Program {
    return {
      command: [NODE, ...args],
      environment: {
        LANG: 'C.UTF-8',
        TZ: 'UTC',
        LD_LIBRARY_PATH: [...this.libraries.keys()].join(':'),
        // Otherwise the C library keeps freed images, in a pool for each thread.
        MALLOC_MMAP_THRESHOLD_: '131072',
      },
      mounts: [...this.mounts].map(([inside, outside]) => [outside, inside]),
    };
  }
}

function libraryFolders(): string[] {
  const mapped = readFileSync('/proc/self/maps', 'utf8').match(/ \/.*\.so(\.\d+)*$/gm) ?? [];
  const folders = mapped.map((path) => dirname(path.trim()));
  return [...new Set(folders)].filter((folder) => !folder.includes('/node_modules/'));
}

function folderOf(name: string): string {
  const places = createRequire(join(PACKAGE_ROOT, 'package.json')).resolve.paths(name) ?? [];
  const folder = places.map((place) => join(place, name)).find((path) => existsSync(path));
  if (folder) return realpathSync(folder);
  throw new BxError('sandbox_unavailable', `The package ${name} is not installed.`);
}

function enginesIn(cwd: string): string[] {
  const hash = createHash('sha256');
  for (const file of globSync(BINARIES, { cwd }).sort()) hash.update(readFileSync(join(cwd, file)));
  const name = `quickjs-${HEAP_FORMAT}-${hash.digest('hex').slice(0, 16)}`;
  return [name, ...(EARLIER_NAMES[name] ?? [])];
}
