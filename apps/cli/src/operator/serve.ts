import { ConfigFile, Platform, type Service, startMonitorServer, traceAs } from '@bx/audit';
import { type Environment, readEnvironment, required, type Role } from '@bx/config';
import { createLogger } from '@bx/runtime';
import { driverOptions } from '@bx/sandbox';
import { Lifetime } from './lifetime.js';

type Start = (platform: Platform, env: Environment) => Promise<Service & { url?: string }>;

/** Each process loads only its own role. */
const STARTERS: Record<Role, Start> = {
  async orchestrator(platform, env) {
    const { startOrchestrator } = await import('../../../orchestrator/src/index.js');
    return startOrchestrator(platform, {
      host: env.BX_HOST,
      port: env.BX_PORT,
      trustedProxies: env.BX_TRUSTED_PROXIES,
      metricsToken: env.BX_METRICS_TOKEN,
    });
  },
  async worker(platform, env) {
    const { startWorker } = await import('../../../worker/src/index.js');
    return startWorker(platform, driverOptions(env, required(env, 'BX_SOCKET_DIR')));
  },
  async proxy(platform, env) {
    const { startProxy } = await import('../../../proxy/src/index.js');
    return startProxy(platform, required(env, 'BX_SOCKET_DIR'));
  },
};

export async function serve(role: Role): Promise<void> {
  const env = readEnvironment(process.env);
  const config = new ConfigFile(env.BX_CONFIG, process.env, [role]);
  const log = createLogger(env.BX_LOG_LEVEL ?? 'info');
  const connections = {
    databaseUrl: required(env, 'DATABASE_URL'),
    redisUrl: required(env, 'REDIS_URL'),
    secretKey: required(env, 'BX_SECRET_KEY'),
    otherSecretKeys: env.BX_OTHER_SECRET_KEYS,
  };

  await Lifetime.run(async (lifetime) => {
    await lifetime.add(traceAs(`bx-${role}`, log));
    const platform = await lifetime.add(Platform.open(config.initial, connections, log));
    await config.recordInitial(platform);
    const { url } = await lifetime.add(STARTERS[role](platform, env));
    await lifetime.add(config.watchFor(platform));
    const monitor = await lifetime.add(startMonitorServer(platform, env));
    log.info({ role, url, metricsPort: monitor.port }, `The ${role} is ready`);
    await lifetime.interrupted;
  });
}
