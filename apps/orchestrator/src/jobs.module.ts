import { Jobs, LiveConfig, Logger, provide, RedisLink, Wakeups } from '@bx/runtime';
import { Global, Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

/** Runs the background jobs. Each feature module supplies its handlers in its constructor. */
@Global()
@Module({ providers: [provide(Jobs, RedisLink, Wakeups, LiveConfig, Logger)], exports: [Jobs] })
export class JobsModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(private readonly jobs: Jobs) {}

  onApplicationBootstrap(): void {
    this.jobs.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.jobs.close();
  }
}
