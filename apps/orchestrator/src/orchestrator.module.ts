import { KeyService } from '@bx/access';
import { RunDriver, RunService } from '@bx/agent';
import { ApprovalService } from '@bx/approvals';
import { Platform } from '@bx/platform';
import { ErasureService } from '@bx/retention';
import { ScriptService } from '@bx/scripts';
import {
  AgentDirectory,
  CellDispatcher,
  CellService,
  FileService,
  SessionService,
} from '@bx/sessions';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { ACCESS_PROVIDERS } from './access.providers.js';
import { BackgroundWork } from './background-work.js';
import { AuthGuard } from './http/auth.guard.js';
import { ProblemFilter } from './http/problem.filter.js';
import { CONTROLLERS } from './routes/controllers.js';
import { OpenApiController } from './routes/openapi.controller.js';
import { WebhookWork } from './webhook-work.js';

@Module({
  controllers: [...CONTROLLERS, OpenApiController],
  providers: [
    ...ACCESS_PROVIDERS,
    BackgroundWork,
    WebhookWork,
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class OrchestratorModule {
  static with(platform: Platform): DynamicModule {
    const agents = new AgentDirectory(platform);
    const dispatcher = new CellDispatcher(platform);
    const sessions = new SessionService(platform, agents, dispatcher);
    const cells = new CellService(platform, sessions, dispatcher);
    const driver = new RunDriver(platform, agents, cells, sessions);
    const runs = new RunService(platform, sessions, cells, dispatcher, driver);
    const approvals = new ApprovalService(platform, async (tenant, { sessionId, runId }) => {
      if (runId) driver.start(tenant, runId);
      await dispatcher.attendTo(tenant, sessionId);
    });

    return {
      module: OrchestratorModule,
      providers: [
        { provide: Platform, useValue: platform },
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
