import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { keepRunning } from './keep-running.js';
import { type PrivateServer, Supervised } from './private-server.js';
import { findProgram } from './programs.js';

/** A Postgres that listens only on a socket in a private folder, so it needs no password. */
export async function startPostgres(dataDir: string, socketDir: string): Promise<PrivateServer> {
  const cluster = join(dataDir, 'postgres');
  if (!existsSync(cluster)) await createCluster(cluster);

  const settings = {
    listen_addresses: '',
    unix_socket_directories: `"${socketDir}"`,
    max_connections: 200,
    default_toast_compression: 'lz4',
    // A failed statement's parameters are business data.
    log_min_error_statement: 'panic',
    log_checkpoints: 'off',
    // Postgres itself cannot tell that its folder was put back from a copy.
    'bx.files_made': Math.floor(statSync(join(cluster, 'PG_VERSION')).ctimeMs),
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  return keepRunning({
    name: 'Postgres',
    url: `postgres://bx@localhost:5432/postgres?host=${encodeURIComponent(socketDir)}`,
    launch: () => {
      // The caller holds the data folder, so these are from a crash, and their id may be in use again.
      rmSync(join(cluster, 'postmaster.pid'), { force: true });
      rmSync(join(socketDir, '.s.PGSQL.5432.lock'), { force: true });
      return new Supervised('Postgres', [findProgram('postgres'), '-D', cluster, ...flags]);
    },
    readyLine: /ready to accept connections/,
    stopSignal: 'SIGINT',
  });
}

/** Made aside and then renamed, so that an interrupted start leaves no half-made cluster. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  rmSync(draft, { recursive: true, force: true });
  const options = ['--username=bx', '--auth=trust', '--encoding=UTF8', '--locale=C'];
  const initdb = new Supervised('Postgres', [findProgram('initdb'), ...options, draft]);
  if ((await initdb.exited) !== 0) throw initdb.failure();
  renameSync(draft, cluster);
}
