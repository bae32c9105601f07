import { ConnectorHosts } from '@bx/connectors';
import { createLogger, Database, Keyring, RedisLink, Wakeups } from '@bx/runtime';
import pg from 'pg';
import { DataDir } from '../../apps/cli/src/local/data-dir.js';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { checkSchema, migrate } from '../../apps/cli/src/operator/schema.js';
import { atEnd, scratchDir } from './scratch.js';

/** A Postgres and a Redis, for tests that stand in the place of several proxies. */
export async function startSharedState() {
  const dataDir = await DataDir.open(scratchDir());
  const postgres = await startPostgres(dataDir.path, dataDir.runtime);
  const redis = await startRedis(dataDir.runtime);
  const admin = new pg.Client(postgres.url);
  await admin.connect();
  await migrate(postgres.url);
  atEnd(async () => {
    for (const part of [{ close: () => admin.end() }, redis, postgres, dataDir]) await part.close();
  });

  /** What one more proxy would lend to its connectors. */
  async function newProxy(tenant = 'acme') {
    const [db, keyring] = [new Database(postgres.url), new Keyring('k'.repeat(32))];
    await db.unlock(keyring);
    const link = await RedisLink.open(redis.url, await checkSchema(db));
    const stop = () => Promise.all([link.close(), db.close()]);
    atEnd(() => stop().catch(() => undefined));
    const hosts = new ConnectorHosts(db, keyring, new Wakeups(link), createLogger('silent'));
    return { ...hosts.of(tenant), db, redis: link, stop };
  }
  const sql = async (text: string) =>
    ([await admin.query(text)].flat().at(-1) as pg.QueryResult).rows;
  return { databaseUrl: postgres.url, newProxy, sql };
}
