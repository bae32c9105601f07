import { Backlog, Quotas } from '@bx/governance';
import { Database, Jobs, LiveConfig, Metrics, provide, RedisLink } from '@bx/runtime';
import { Module, type OnModuleInit } from '@nestjs/common';

const COUNT_MS = 2000;

/** How much work a tenant, and bx as a whole, will take. */
@Module({
  providers: [
    provide(Quotas, LiveConfig, RedisLink, Metrics),
    provide(Backlog, LiveConfig, Database, Metrics),
  ],
  exports: [Quotas, Backlog],
})
export class QuotasModule implements OnModuleInit {
  constructor(
    private readonly jobs: Jobs,
    private readonly backlog: Backlog,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.backlog.countWhatCanBe();
    this.jobs.repeatHere('The count of open work', COUNT_MS, () => this.backlog.count());
  }
}
