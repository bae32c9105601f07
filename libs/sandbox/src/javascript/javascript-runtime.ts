import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { BxError } from '@bx/errors';
import type { Program } from '../program.js';

const BUILT = ['sandbox-images/javascript', 'sdk-stubs/javascript'];
const PACKAGES = ['quickjs-wasi', 'decimal.js', 'acorn', 'acorn-walk', 'amaro'];
/** A heap fits only the binaries that made it, and holds a copy of the guest's code. */
const IN_THE_HEAP = {
  '/opt/bx/node_modules/quickjs-wasi': '{quickjs.wasm,extensions/*/*.so}',
  '/opt/bx/sandbox-images/javascript': '{guest/*,thread/machine,host/packed-image}.js',
  '/opt/bx/sdk-stubs/javascript': '*.js',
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
  readonly engine = engineOf(this.mounts);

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

function engineOf(mounts: Map<string, string>): string {
  const hash = createHash('sha256');
  for (const [inside, pattern] of Object.entries(IN_THE_HEAP)) {
    const cwd = mounts.get(inside) ?? '';
    for (const file of globSync(pattern, { cwd }).sort())
      hash.update(readFileSync(join(cwd, file)));
  }
  return `quickjs-${hash.digest('hex').slice(0, 16)}`;
}
