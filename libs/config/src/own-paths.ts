import { delimiter, join } from 'node:path';

/** Where a process keeps secrets, data and sockets, beside those that its config names. */
export function ownPaths(env: NodeJS.ProcessEnv, dataDir = '.bx/data'): string[] {
  const database = new URLSearchParams(env.DATABASE_URL?.split('?')[1]);
  const sockets = [env.REDIS_URL, `${database.get('host')}/.s.PGSQL.5432`];
  return [
    dataDir,
    // A link to the folder with the sockets of the private servers and the sandboxes.
    join(dataDir, 'run'),
    '.bx',
    '.env',
    env.BX_SOCKET_DIR,
    ...(env.BX_SECRETS_DIR ?? '').split(delimiter),
    ...sockets.filter((address) => address?.startsWith('/')),
    database.get('sslkey'),
  ].filter((path): path is string => Boolean(path));
}
