import { tmpdir } from 'node:os';
import { type Environment, required } from '@bx/config';
import {
  type Database,
  ReadinessChecks,
  type RedisLink,
  roomInFolder,
  roomInPostgres,
} from '@bx/runtime';
import type { ConfigFile } from './config-file.js';

/** What the roles of this process cannot work without. */
export function readinessChecks(
  db: Database,
  redis: RedisLink,
  { roles, initial }: ConfigFile,
  env: Environment,
): ReadinessChecks {
  const hasRoom = roomInPostgres(db);
  const checks = [() => db.shared.query('SELECT 1').then(hasRoom), () => redis.ping()];
  if (roles.includes('worker') || roles.includes('proxy')) {
    checks.push(roomInFolder('The folder for sockets', required(env, 'BX_SOCKET_DIR')));
  }
  if (roles.includes('worker') && initial.sandbox.driver === 'gvisor') {
    checks.push(roomInFolder('The temporary folder', tmpdir()));
  }
  return new ReadinessChecks(checks);
}
