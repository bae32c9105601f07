import { Supervised } from '../../apps/cli/src/local/private-server.js';
import { atEnd, scratchDir, scratchFile } from './scratch.js';

const program = process.env.BX_PGBOUNCER;

/** In CI a missing pgbouncer is a failure, and no reason to skip. */
export const hasPgbouncer = !!program || !!process.env.CI;

/** A pooler in transaction mode, which never resets a server. Resolves to its socket's folder. */
export async function startPgbouncer(serverSocketDir: string, users: string[], poolSize: number) {
  if (!program) throw new Error('There is no pgbouncer. Run the tests with `npm test`.');
  const socketDir = scratchDir();
  const settings = [
    '[databases]',
    `* = host=${serverSocketDir}`,
    '[pgbouncer]',
    `unix_socket_dir = ${socketDir}`,
    'listen_port = 5432',
    'auth_type = trust',
    `auth_file = ${scratchFile('users', users.map((user) => `"${user}" ""\n`).join(''))}`,
    'pool_mode = transaction',
    `default_pool_size = ${poolSize}`,
    // Each transaction then gets another server than the last.
    'server_round_robin = 1',
  ];
  const file = scratchFile('pgbouncer.ini', settings.join('\n'));
  const pooler = new Supervised('pgbouncer', [program, file]);
  atEnd(() => pooler.stop('SIGQUIT'));
  await pooler.waitFor(/process up/);
  return socketDir;
}
