import { Backlog, Quotas } from '@bx/governance';
import { Database, LiveConfig, Metrics, provide, RedisLink } from '@bx/runtime';
import { Module } from '@nestjs/common';

/** How much work a tenant, and bx as a whole, will take. */
@Module({
  providers: [
    provide(Quotas, LiveConfig, RedisLink, Metrics),
    provide(Backlog, LiveConfig, Database, Metrics),
  ],
  exports: [Quotas, Backlog],
})
export class QuotasModule {}
