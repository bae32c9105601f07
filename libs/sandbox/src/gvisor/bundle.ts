import { existsSync, mkdirSync, realpathSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DATA_LINK, LOADER_PATHS, type Mount, type Program } from '../program.js';

/** POSIX semaphores live in /dev/shm. */
const SCRATCH_MB = { '/tmp': 64, '/dev/shm': 1 };

/**
 * Writes an OCI bundle whose root is empty but for the program's mounts. Root inside gVisor is no
 * user of the host's; it is chosen so that the worker's own sockets can be opened.
 */
export function writeBundle(folder: string, program: Program, capabilities: string[]): void {
  const { command, environment, sockets } = program;
  const loader = LOADER_PATHS.filter((path) => existsSync(path)).map((path): Mount => [path, path]);
  const binds = [...loader, ...program.mounts, ...(sockets ? [sockets] : [])];

  const root = join(folder, 'root');
  for (const path of ['tmp', 'proc', 'dev/shm', 'sys', dirname(DATA_LINK.path)])
    mkdirSync(join(root, path), { recursive: true });
  symlinkSync(DATA_LINK.target, join(root, DATA_LINK.path));
  for (const [outside, inside] of binds) makeMountPoint(join(root, inside), outside);

  const config = {
    ociVersion: '1.0.2',
    hostname: 'sandbox',
    root: { path: root, readonly: true },
    process: {
      args: command,
      env: Object.entries(environment).map(([name, value]) => `${name}=${value}`),
      cwd: '/',
      user: { uid: 0, gid: 0 },
      noNewPrivileges: true,
      capabilities: { bounding: capabilities, effective: capabilities, permitted: capabilities },
    },
    mounts: [
      { destination: '/proc', type: 'proc', source: 'proc' },
      ...Object.entries(SCRATCH_MB).map(([destination, mb]) => ({
        destination,
        type: 'tmpfs',
        source: 'tmpfs',
        options: ['nosuid', 'nodev', 'mode=0700', `size=${mb * 2 ** 20}`],
      })),
      ...binds.map(([outside, inside]) => ({
        destination: inside,
        type: 'bind',
        source: realpathSync(outside),
        options: ['rbind', 'ro'],
      })),
    ],
    linux: { namespaces: ['pid', 'network', 'ipc', 'uts', 'mount'].map((type) => ({ type })) },
  };
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
}

/** The root is read-only, so runsc could not. */
function makeMountPoint(path: string, source: string): void {
  const isFolder = statSync(source).isDirectory();
  mkdirSync(isFolder ? path : dirname(path), { recursive: true });
  if (!isFolder) writeFileSync(path, '');
}
