import { PostgresNode, postgresUrl } from '../support/postgres-node.js';
import { RedisNode, SentinelGroup } from '../support/redis-nodes.js';

/** A cluster's Postgres and Redis, each alone or with a replica to fail over to. */
export class Servers {
  readonly databaseUrl: string;
  readonly redisUrl: string;

  private constructor(
    public postgres: PostgresNode,
    private standby: PostgresNode | undefined,
    private readonly redis: RedisNode | SentinelGroup,
  ) {
    const nodes = standby ? [postgres, standby] : [postgres];
    this.databaseUrl = postgresUrl(nodes.map(({ socketDir }) => socketDir));
    this.redisUrl = redis instanceof RedisNode ? RedisNode.urlOf(redis.socket) : redis.url();
  }

  static async start({ withReplicas = false } = {}) {
    const postgres = await PostgresNode.create();
    if (!withReplicas) return new Servers(postgres, undefined, await RedisNode.create());
    const standby = new PostgresNode();
    await standby.follow(postgres);
    return new Servers(postgres, standby, await SentinelGroup.start());
  }

  async flushRedis() {
    await (this.redis instanceof RedisNode ? this.redis : this.redis.primary).call('FLUSHALL');
  }

  async restartPostgres() {
    await this.postgres.crash();
    await this.postgres.start();
  }

  /** The old primary comes back where it was, as a standby. */
  async failOverPostgres() {
    const { postgres: old, standby: promoted } = this;
    if (!promoted) throw new Error('Postgres has no standby');
    await old.crash();
    await promoted.promote();
    [this.postgres, this.standby] = [promoted, old];
    await old.follow(promoted);
  }

  /** The old primary comes back where it was, as a replica. */
  async failOverRedis() {
    const { redis } = this;
    if (redis instanceof RedisNode) throw new Error('Redis has no replica');
    await redis.primary.kill();
    await redis.failOver();
    await redis.replica.start(redis.primary);
  }
}
