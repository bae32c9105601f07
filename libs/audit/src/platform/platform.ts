import type { Config } from '@bx/config';
import { Journal, SealedFiles } from '@bx/journal';
import {
  CellQueue,
  type ConfigFollower,
  Database,
  Keyring,
  LiveConfig,
  Logger,
  Metrics,
  provide,
  provideBy,
  RedisLink,
  Wakeups,
} from '@bx/runtime';
import { AuditLog } from '../audit-log.js';
import { countRecords } from '../count-records.js';
import { checkSchema } from './migrate.js';

/** A started role, or anything else that must be stopped. */
export interface Service {
  close(): Promise<void>;
}
export interface PreparedChange {
  commit(): Promise<void> | void;
  /** Called instead of `commit` when something else refuses the config. */
  abandon?(): Promise<void> | void;
}

export interface Connections {
  databaseUrl: string;
  redisUrl: string;
  secretKey: string;
  otherSecretKeys?: string[];
}

/** What every role stands on. Roles that run in one process share it. */
export class Platform implements Service {
  readonly audit: AuditLog;
  readonly wakeups: Wakeups;
  readonly metrics = new Metrics();
  readonly live: LiveConfig;

  private constructor(
    config: Config,
    readonly db: Database,
    readonly redis: RedisLink,
    readonly keyring: Keyring,
    readonly log: Logger,
  ) {
    this.live = new LiveConfig(config);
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
    return this.live.current;
  }

  /** For state that is derived from the config. */
  followConfig(follower: ConfigFollower): void {
    this.live.follow(follower);
  }

  changeConfig(next: Config, record: () => Promise<void>): Promise<void> {
    return this.live.change(next, record);
  }

  /** The global module that each role is given. */
  get core() {
    const providers = [
      provideBy(Platform, () => this),
      provideBy(LiveConfig, () => this.live),
      provideBy(Database, () => this.db),
      provideBy(Keyring, () => this.keyring),
      provideBy(RedisLink, () => this.redis),
      provideBy(Wakeups, () => this.wakeups),
      provideBy(Metrics, () => this.metrics),
      provideBy(Logger, () => this.log),
      provideBy(AuditLog, () => this.audit),
      provideBy(Journal, () => new Journal(this)),
      provideBy(SealedFiles, () => new SealedFiles(this)),
      provide(CellQueue, RedisLink, Wakeups),
    ];
    return { module: class CoreModule {}, global: true, providers, exports: providers };
  }

  async close(): Promise<void> {
    await Promise.all([this.redis.close(), this.db.close()]);
  }
}
