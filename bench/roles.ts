import { randomUUID } from 'node:crypto';
import type { BxClient } from '@bx/client';
import { startPostgres } from '../apps/cli/src/local/postgres.js';
import { startRedis } from '../apps/cli/src/local/redis.js';
import { migrate } from '../apps/cli/src/operator/schema.js';
import type { LineProcess } from './line-process.js';
import type { Rig } from './rig.js';

export interface Roles {
  bx: BxClient;
  databaseUrl: string;
  redisUrl: string;
  processes: Record<'orchestrator' | 'proxy' | 'worker', LineProcess>;
  startWorker: () => Promise<LineProcess>;
}

/** Each role in a process of its own, as in production. */
export async function startRoles(rig: Rig, settings: NodeJS.ProcessEnv = {}): Promise<Roles> {
  const databaseUrl = rig.add(await startPostgres(rig.folder, rig.folder)).url;
  const redisUrl = rig.add(await startRedis(rig.folder)).url;
  const env = {
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl,
    BX_SECRET_KEY: randomUUID(),
    BX_SOCKET_DIR: rig.folder,
    BX_HOST: '127.0.0.1',
    BX_PORT: '0',
    BX_LOG_LEVEL: 'info',
    ...settings,
  };
  await migrate(databaseUrl);

  async function serve(name: string): Promise<[role: LineProcess, readyLine: string]> {
    const role = rig.bx(['serve', name], env, 'stderr');
    const ready = Promise.withResolvers<string>();
    void (async () => {
      for (;;) {
        const line = await role.nextLine();
        if (line.includes('is ready')) ready.resolve(line);
        else if (!line.includes('"level":"info"')) console.error(line);
      }
    })().catch(ready.reject);
    return [role, await ready.promise];
  }

  const startWorker = async (): Promise<LineProcess> => (await serve('worker'))[0];
  const [[orchestrator, line], [proxy]] = await Promise.all([
    serve('orchestrator'),
    serve('proxy'),
  ]);
  const processes = { orchestrator, proxy, worker: await startWorker() };
  return { bx: rig.client(line), databaseUrl, redisUrl, processes, startWorker };
}
