import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { Supervised } from '../../apps/cli/src/local/private-server.js';
import { findProgram } from '../../apps/cli/src/local/programs.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { run } from './program.js';

/** A program of the host's, in place of an image that only a registry could give. */
export async function startServer([program, ...args]: string[], readyLine: RegExp) {
  const server = new Supervised(program!, [findProgram(program!), ...args]);
  atEnd(() => server.stop('SIGINT'));
  await server.waitFor(readyLine);
}

/** Set up by Compose's script, with the passwords in the files `owner` and `application`. */
export async function startPostgres(passwords: string, flags: string[], hostRule = 'host') {
  const sockets = scratchDir();
  const data = join(sockets, 'data');
  const initdb = new Supervised('initdb', [
    findProgram('initdb'),
    '-U',
    'postgres',
    '-E',
    'UTF8',
    data,
  ]);
  if ((await initdb.exited) !== 0) throw initdb.failure();
  const rules = `local all all trust\n${hostRule} all all 127.0.0.1/32 scram-sha-256\n`;
  writeFileSync(join(data, 'pg_hba.conf'), rules);
  await startServer(['postgres', '-D', data, '-k', sockets, ...flags], /ready to accept/);

  const psql = (input: string) =>
    run(['psql', '-XAt', '-v', 'ON_ERROR_STOP=1', '-h', sockets, '-U', 'postgres'], { input });
  const script = readFileSync(join(PACKAGE_ROOT, 'deploy/compose/create-database.sql'), 'utf8');
  await psql(script.replaceAll('/run/secrets/postgres', passwords));
  return psql;
}

/** A private authority, and its certificate for the hosts `postgres` and `redis`. */
export async function makeAuthority() {
  const folder = scratchDir();
  const [ca, caKey, cert, key] = ['ca.crt', 'ca.key', 'tls.crt', 'tls.key'].map((name) =>
    join(folder, name),
  ) as [string, string, string, string];
  const request = 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc'.split(' ');
  await run([...request, '-subj', '/CN=authority', '-keyout', caKey, '-out', ca]);
  await run([
    ...[
      ...request,
      '-subj',
      '/CN=server',
      '-keyout',
      key,
      '-out',
      cert,
      '-CA',
      ca,
      '-CAkey',
      caKey,
    ],
    ...['-addext', 'subjectAltName=DNS:postgres,DNS:redis'],
  ]);
  return { ca, cert, key };
}
