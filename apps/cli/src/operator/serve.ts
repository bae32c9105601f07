import { type Environment, loadConfig, readEnvironment, required, type Role } from '@bx/config';
import { createLogger, openPlatform, type Platform } from '@bx/platform';
import { RedisLink } from '@bx/queue';
import { driverOptions } from '@bx/sandbox';
import { Lifetime } from './lifetime.js';

export async function serve(role: Role): Promise<void> {
  const env = readEnvironment(process.env);
  const config = loadConfig(env.BX_CONFIG, process.env, [role]);
  const log = createLogger(env.BX_LOG_LEVEL ?? 'info');

  await Lifetime.run(async (lifetime) => {
    const platform = await lifetime.add(openPlatform(config, required(env, 'DATABASE_URL'), log));
    const url = await startRole(role, lifetime, platform, env);
    log.info({ role, url }, `The ${role} is ready`);
    await lifetime.interrupted;
  });
}

async function startRole(
  role: Role,
  lifetime: Lifetime,
  platform: Platform,
  env: Environment,
): Promise<string | undefined> {
  if (role === 'proxy') {
    const { startProxy } = await import('../../../proxy/src/index.js');
    const options = {
      socketDir: required(env, 'BX_SOCKET_DIR'),
      secretKey: required(env, 'BX_SECRET_KEY'),
    };
    await lifetime.add(startProxy(platform, options));
    return undefined;
  }

  const redis = await lifetime.add(
    RedisLink.open(required(env, 'REDIS_URL'), platform.installationId),
  );
  if (role === 'worker') {
    const { startWorker } = await import('../../../worker/src/index.js');
    await lifetime.add(
      startWorker(platform, redis, driverOptions(env, required(env, 'BX_SOCKET_DIR'))),
    );
    return undefined;
  }

  const { startOrchestrator } = await import('../../../orchestrator/src/index.js');
  const address = { host: env.BX_HOST, port: env.BX_PORT };
  return (await lifetime.add(startOrchestrator(platform, redis, address))).url;
}
