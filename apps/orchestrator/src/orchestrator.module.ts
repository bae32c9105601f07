import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { FEATURES } from './features.js';
import { AuthGuard } from './http/auth.guard.js';
import { ProblemFilter } from './http/problem.filter.js';
import { JobsModule } from './jobs.module.js';
import { OpenApiController } from './openapi.controller.js';
import { METRICS_TOKEN } from './operations/health.controller.js';

@Module({
  imports: [JobsModule, ...FEATURES],
  controllers: [OpenApiController],
  providers: [
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class OrchestratorModule {
  static with(core: DynamicModule, metricsToken: string): DynamicModule {
    const providers = [{ provide: METRICS_TOKEN, useValue: metricsToken }];
    return {
      module: OrchestratorModule,
      global: true,
      imports: [core],
      providers,
      exports: providers,
    };
  }
}
