import { existsSync } from 'node:fs';
import { type Environment, readEnvironment, ROLES } from '@bx/config';
import { BxError } from '@bx/contract';
import { createLogger, Keyring } from '@bx/runtime';
import { DataDir } from '../local/data-dir.js';
import { startPostgres } from '../local/postgres.js';
import { startRedis } from '../local/redis.js';
import { print } from '../terminal.js';
import { ConfigFile } from './config-file.js';
import { Lifetime } from './lifetime.js';
import { startLocalModel } from './local-model.js';
import { migrate } from './schema.js';
import { startRoles } from './start-roles.js';
import { traceAs } from './trace-as.js';

const LOOPBACK = '127.0.0.1';

export interface UpOptions {
  config?: string;
  port?: number;
  dataDir: string;
  model?: 'local';
}

export async function up(options: UpOptions): Promise<void> {
  const env = readEnvironment(process.env);
  const file = options.config ?? env.BX_CONFIG;
  if (!existsSync(file)) {
    const message = `There is no ${file}. Write one with \`bx init\`, or try \`bx demo\`.`;
    throw new BxError('invalid_config', message);
  }
  const config = new ConfigFile(file, process.env, ROLES, options.dataDir);

  await Lifetime.run(async (lifetime) => {
    const dataDir = await lifetime.add(DataDir.open(options.dataDir));
    if (options.model) config.useDefaultModel(await startLocalModel(lifetime, dataDir, env));
    const url = await startAllRoles(lifetime, config, dataDir, {
      ...env,
      BX_PORT: options.port ?? env.BX_PORT,
    });
    print(`bx is ready at ${url}`);
    await lifetime.interrupted;
  });
}

/** The three roles in one process, over the same queue and sockets as when they run apart. */
export async function startAllRoles(
  lifetime: Lifetime,
  config: ConfigFile,
  dataDir: DataDir,
  env: Environment,
): Promise<string> {
  const socketDir = dataDir.runtime;
  const secretKey = env.BX_SECRET_KEY ?? dataDir.secret('platform');
  const databaseUrl =
    env.DATABASE_URL ?? (await lifetime.add(startPostgres(dataDir.path, socketDir))).url;
  const redisUrl = env.REDIS_URL ?? (await lifetime.add(startRedis(socketDir))).url;

  await migrate(databaseUrl, new Keyring(secretKey, env.BX_OTHER_SECRET_KEYS));

  const log = createLogger(env.BX_LOG_LEVEL ?? 'warn');
  await lifetime.add(traceAs('bx', log));
  const local = {
    ...env,
    BX_HOST: LOOPBACK,
    BX_SOCKET_DIR: socketDir,
    BX_SECRET_KEY: secretKey,
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl,
  };
  const { url } = await startRoles(lifetime, config, local, log);
  return url as string;
}
