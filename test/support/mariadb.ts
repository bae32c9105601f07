import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { atEnd, scratchDir } from './scratch.js';

const program = process.env.BX_MARIADB;

/** In CI a missing MariaDB is a failure, and no reason to skip. */
export const hasMariaDb = !!program || !!process.env.CI;

/** A MariaDB of its own, on a socket, with an empty database `shop`. Its one user may do anything. */
export async function startMariaDb() {
  if (!program) throw new Error('There is no MariaDB. Run the tests with `npm test`.');
  const folder = scratchDir();
  const socketPath = join(folder, 'socket');
  const server = spawn(program, [
    '--no-defaults',
    `--datadir=${folder}`,
    `--socket=${socketPath}`,
    `--user=${userInfo().username}`,
    '--skip-networking',
    '--skip-grant-tables',
    '--innodb-log-file-size=8M',
    '--innodb-flush-log-at-trx-commit=0',
    '--innodb-use-native-aio=0',
  ]);
  const exited = once(server, 'exit');
  atEnd(() => server.kill('SIGKILL') && exited);

  let log = '';
  await new Promise<void>((resolve, reject) => {
    server.stderr.on('data', (chunk) => /ready for connections/.test((log += chunk)) && resolve());
    exited.then(() => reject(new Error(`MariaDB did not start:\n${log}`)), reject);
  });

  const admin = await mysql.createConnection({
    socketPath,
    user: 'root',
    multipleStatements: true,
    dateStrings: true,
  });
  atEnd(() => admin.end());
  await admin.query('CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop');
  const sql = async (text: string) => (await admin.query(text))[0] as Record<string, unknown>[];
  return { url: `mysql://root@localhost/shop?socket=${socketPath}`, sql };
}
