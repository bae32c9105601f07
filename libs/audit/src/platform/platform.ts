import type { Config } from '@bx/config';
import { Database, Keyring, type Logger, Metrics, RedisLink, Wakeups } from '@bx/runtime';
import { AuditLog } from '../audit-log.js';
import { countRecords } from '../count-records.js';
import { checkSchema } from './migrate.js';

/** A started role, or anything else that must be stopped. */
export interface Service {
  close(): Promise<void>;
}

export interface Connections {
  databaseUrl: string;
  redisUrl: string;
  secretKey: string;
  otherSecretKeys?: string[];
}

/** Gets ready for a new config, or throws to refuse it. Nothing changes before `commit`. */
export type ConfigFollower = (next: Config) => Promise<PreparedChange> | PreparedChange;

export interface PreparedChange {
  commit(): Promise<void> | void;
  /** Called instead of `commit` when something else refuses the config. */
  abandon?(): Promise<void> | void;
}

/** What every role stands on. Roles that run in one process share it. */
export class Platform implements Service {
  readonly audit: AuditLog;
  readonly wakeups: Wakeups;
  readonly metrics = new Metrics();
  private readonly followers: ConfigFollower[] = [];

  private constructor(
    private current: Config,
    readonly db: Database,
    readonly redis: RedisLink,
    readonly keyring: Keyring,
    readonly log: Logger,
  ) {
    this.audit = new AuditLog(
      db,
      countRecords(this.metrics, () => this.config),
    );
    this.metrics.includeProcess();
    this.wakeups = new Wakeups(redis);
  }

  static async open(config: Config, connections: Connections, log: Logger): Promise<Platform> {
    const db = new Database(connections.databaseUrl);
    try {
      const installationId = await checkSchema(db);
      const keyring = new Keyring(connections.secretKey, connections.otherSecretKeys);
      await db.unlock(keyring);
      const redis = await RedisLink.open(connections.redisUrl, installationId);
      return new Platform(config, db, redis, keyring, log);
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  /** It changes when the file does, so read it when it is needed and keep no copy. */
  get config(): Config {
    return this.current;
  }

  /** For state that is derived from the config. */
  followConfig(follower: ConfigFollower): void {
    this.followers.push(follower);
  }

  /** Changes nothing unless every follower accepts the config and `record` succeeds. */
  async changeConfig(next: Config, record: () => Promise<void>): Promise<void> {
    const prepared: PreparedChange[] = [];
    try {
      for (const follower of this.followers) prepared.push(await follower(next));
      await record();
    } catch (error) {
      for (const change of prepared) await change.abandon?.();
      throw error;
    }
    this.current = next;
    await Promise.all(prepared.map(async (change) => change.commit()));
  }

  async close(): Promise<void> {
    await Promise.all([this.redis.close(), this.db.close()]);
  }
}
