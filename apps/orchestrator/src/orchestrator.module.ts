import { RunDriver, RunService } from '@bx/agent';
import type { Platform } from '@bx/audit';
import { ApprovalService, Backlog, KeyService, Quotas } from '@bx/governance';
import { ErasureService } from '@bx/operations';
import {
  AgentDirectory,
  CellDispatcher,
  CellService,
  FileService,
  ScriptService,
  SessionService,
} from '@bx/sessions';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { ACCESS_PROVIDERS } from './access.providers.js';
import { BackgroundWork } from './background-work.js';
import { AuthGuard } from './http/auth.guard.js';
import { ProblemFilter } from './http/problem.filter.js';
import { OperationsWork } from './operations-work.js';
import { CONTROLLERS } from './routes/controllers.js';
import { METRICS_TOKEN } from './routes/health.controller.js';
import { OpenApiController } from './routes/openapi.controller.js';
import { WebhookWork } from './webhook-work.js';

@Module({
  controllers: [...CONTROLLERS, OpenApiController],
  providers: [
    ...ACCESS_PROVIDERS,
    BackgroundWork,
    OperationsWork,
    WebhookWork,
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class OrchestratorModule {
  static with(platform: Platform, metricsToken: string): DynamicModule {
    const backlog = new Backlog(platform);
    const agents = new AgentDirectory(platform);
    const dispatcher = new CellDispatcher(platform);
    const sessions = new SessionService(platform, agents, dispatcher);
    const cells = new CellService(platform, sessions, dispatcher, backlog);
    const driver = new RunDriver(platform, agents, cells, sessions);
    const runs = new RunService(platform, sessions, cells, dispatcher, driver, backlog);
    const approvals = new ApprovalService(platform, async (tenant, { sessionId, runId }) => {
      if (runId) driver.start(tenant, runId);
      await dispatcher.attendTo(tenant, sessionId);
    });

    return {
      module: OrchestratorModule,
      imports: [platform.core],
      providers: [
        { provide: METRICS_TOKEN, useValue: metricsToken },
        { provide: Backlog, useValue: backlog },
        { provide: Quotas, useValue: new Quotas(platform) },
        { provide: KeyService, useValue: new KeyService(platform) },
        { provide: ErasureService, useValue: new ErasureService(platform, dispatcher) },
        { provide: AgentDirectory, useValue: agents },
        { provide: CellDispatcher, useValue: dispatcher },
        { provide: SessionService, useValue: sessions },
        { provide: CellService, useValue: cells },
        { provide: FileService, useValue: new FileService(platform, sessions) },
        { provide: RunDriver, useValue: driver },
        { provide: ApprovalService, useValue: approvals },
        { provide: RunService, useValue: runs },
        { provide: ScriptService, useValue: new ScriptService(platform, agents) },
      ],
    };
  }
}
