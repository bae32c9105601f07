import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { AuditIndexWork } from './audit-index-work.js';
import { BackgroundWork } from './background-work.js';
import { FEATURES } from './features.js';
import { AuthGuard } from './http/auth.guard.js';
import { ProblemFilter } from './http/problem.filter.js';
import { OpenApiController } from './openapi.controller.js';
import { OperationsWork } from './operations-work.js';
import { METRICS_TOKEN } from './operations/health.controller.js';
import { WebhookWork } from './webhook-work.js';

@Module({
  imports: FEATURES,
  controllers: [OpenApiController],
  providers: [
    AuditIndexWork,
    BackgroundWork,
    OperationsWork,
    WebhookWork,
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
