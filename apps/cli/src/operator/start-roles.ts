import { AuditLog, ConfigRecorder, countRecords } from '@bx/audit';
import { type Environment, required } from '@bx/config';
import { Blobs, Journal, openS3Store, SealedFiles } from '@bx/journal';
import {
  CellQueue,
  Database,
  Keyring,
  LiveConfig,
  Logger,
  Metrics,
  provide,
  provideBy,
  ReadinessChecks,
  RedisLink,
  Wakeups,
} from '@bx/runtime';
import { driverOptions } from '@bx/sandbox';
import type { ConfigFile } from './config-file.js';
import { ConfigWatcher } from './config-watcher.js';
import type { Lifetime } from './lifetime.js';
import { startMonitorServer } from './monitor-server.js';
import { readinessChecks } from './readiness.js';
import { checkSchema } from './schema.js';

/** Each role gets a global module with what they all stand on. */
class CoreModule {}

/**
 * Opens the connections once, and starts on them the roles for which the file was read. Each role's
 * code is loaded only if it runs here.
 */
export async function startRoles(
  lifetime: Lifetime,
  file: ConfigFile,
  env: Environment,
  log: Logger,
): Promise<{ url?: string; metricsPort?: number }> {
  const [databaseUrl, redisUrl] = [required(env, 'DATABASE_URL'), required(env, 'REDIS_URL')];
  const keyring = new Keyring(required(env, 'BX_SECRET_KEY'), env.BX_OTHER_SECRET_KEYS);
  const db = await lifetime.add(new Database(databaseUrl));
  const installationId = await checkSchema(db);
  await db.unlock(keyring);
  const redis = await lifetime.add(RedisLink.open(redisUrl, installationId));
  const wakeups = new Wakeups(redis);

  const { s3 } = file.initial.blobs;
  const blobs = new Blobs(keyring, s3 && (await openS3Store(s3)));

  const config = new LiveConfig(file.initial);
  const metrics = new Metrics();
  metrics.includeProcess();
  const audit = new AuditLog(db, countRecords(metrics, config));
  const recorder = new ConfigRecorder(db, audit, file.roles);
  // No role may act on a config whose changes since the last start are not on record.
  await recorder.record(file.initial);

  const checks = readinessChecks(db, redis, file, env);

  const providers = [
    provideBy(LiveConfig, () => config),
    provideBy(Database, () => db),
    provideBy(Keyring, () => keyring),
    provideBy(RedisLink, () => redis),
    provideBy(Wakeups, () => wakeups),
    provideBy(ReadinessChecks, () => checks),
    provideBy(Metrics, () => metrics),
    provideBy(Logger, () => log),
    provideBy(AuditLog, () => audit),
    provideBy(Blobs, () => blobs),
    provide(Journal, Database, Keyring, Blobs),
    provide(SealedFiles, Database, Blobs),
    provide(CellQueue, RedisLink, Wakeups),
  ];
  const core = { module: CoreModule, global: true, providers, exports: providers };

  let url: string | undefined;
  if (file.roles.includes('proxy')) {
    const { startProxy } = await import('../../../proxy/src/index.js');
    await lifetime.add(startProxy(core, required(env, 'BX_SOCKET_DIR'), log));
  }
  if (file.roles.includes('worker')) {
    const { startWorker } = await import('../../../worker/src/index.js');
    const { driver, libraries } = file.initial.sandbox;
    const options = driverOptions(env, required(env, 'BX_SOCKET_DIR'), libraries);
    await lifetime.add(startWorker(core, driver, options));
  }
  if (file.roles.includes('orchestrator')) {
    const { startOrchestrator } = await import('../../../orchestrator/src/index.js');
    ({ url } = await lifetime.add(startOrchestrator(core, env)));
  }

  await lifetime.add(new ConfigWatcher(file, config, recorder, log).start());
  const monitor = await lifetime.add(startMonitorServer(metrics, checks, env));
  return { url, metricsPort: monitor.port };
}
