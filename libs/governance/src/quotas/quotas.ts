import { DAY_MS } from '@bx/config';
import type { LiveConfig, Metrics, RedisLink, Sql } from '@bx/runtime';
import * as usage from '../tables/usage.js';
import { type Quota, refusal } from './refusal.js';

const MINUTE_MS = 60_000;
/** Nobody knows when work will end or a session be closed, so these are only a pace for retries. */
const RETRY_SECONDS = { concurrency: 1, sessions: 10 };

/** A minute begins with its first request. Returns the count, and the milliseconds left. */
const COUNT_REQUEST = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return { count, redis.call('PTTL', KEYS[1]) }`;

/** Each tenant's quotas. All counts are shared by the orchestrators; an unset quota costs nothing. */
export class Quotas {
  constructor(
    private readonly config: LiveConfig,
    private readonly redis: RedisLink,
    private readonly metrics: Metrics,
  ) {}

  async admitRequest(tenant: string): Promise<void> {
    const limit = this.limit(tenant, 'requestsPerMinute');
    if (!limit) return;
    const { redis } = this;
    const key = `${redis.prefix}:requests:${tenant}`;
    // Without Redis no work is taken anyway, and people must still be able to read and to revoke.
    const [count, leftMs] = (await redis
      .send(() => redis.commands.eval(COUNT_REQUEST, 1, key, MINUTE_MS))
      .catch(() => [0, 0])) as [number, number];
    if (count <= limit) return;
    throw refusal(this.metrics, tenant, 'requestsPerMinute', {
      message: `Your tenant may make ${limit} requests a minute (quotas.requestsPerMinute).`,
      retryAfter: leftMs / 1000,
    });
  }

  /** Call it in the transaction that creates a session, or that gives work to the one named. */
  async admitSession(sql: Sql, sessionId?: string): Promise<void> {
    const limit = this.limit(sql.tenant, 'sessions');
    if (!limit) return;
    await usage.lock(sql);
    const { idleMs } = this.config.current.sandbox;
    const { count, hasWanted } = await usage.sessionsInUse(sql, idleMs, sessionId);
    if (hasWanted || count < limit) return;
    throw refusal(this.metrics, sql.tenant, 'sessions', {
      message: `Your tenant may have ${limit} sessions in use (quotas.sessions). End one, or wait until one is idle.`,
      retryAfter: RETRY_SECONDS.sessions,
    });
  }

  /** Call it in the transaction that creates a caller's run or cell. */
  async admitWork(sql: Sql, sessionId?: string): Promise<void> {
    await this.admitSession(sql, sessionId);
    const limit = this.limit(sql.tenant, 'concurrency');
    if (!limit) return;
    await usage.lock(sql);
    if ((await usage.openWork(sql)) < limit) return;
    throw refusal(this.metrics, sql.tenant, 'concurrency', {
      message: `Your tenant may have ${limit} runs and cells under way at once (quotas.concurrency).`,
      retryAfter: RETRY_SECONDS.concurrency,
    });
  }

  /** If not, `admitWork` does nothing, and needs no transaction. */
  limitsWork(tenant: string): boolean {
    return !!(this.limit(tenant, 'sessions') || this.limit(tenant, 'concurrency'));
  }

  async assertTokensLeft(sql: Sql): Promise<void> {
    const limit = this.limit(sql.tenant, 'tokensPerDay');
    if (!limit || (await usage.tokensToday(sql)) < limit) return;
    throw refusal(this.metrics, sql.tenant, 'tokensPerDay', {
      message: `Your tenant has used its ${limit} tokens for today (quotas.tokensPerDay). The day ends at 00:00 UTC.`,
      retryAfter: (DAY_MS - (Date.now() % DAY_MS)) / 1000,
    });
  }

  /** Counted with or without a quota, so that one that is set at noon knows of the morning. */
  spendTokens(sql: Sql, tokens: number): Promise<void> {
    return usage.addTokens(sql, Math.max(0, Math.round(tokens)));
  }

  private limit(tenant: string, quota: Quota): number | undefined {
    return this.config.tenant(tenant)?.quotas[quota];
  }
}
