import { KeyService } from '@bx/access';
import { RunDriver, RunService } from '@bx/agent';
import { Platform } from '@bx/platform';
import { ErasureService } from '@bx/retention';
import { AgentDirectory, CellDispatcher, CellService, SessionService } from '@bx/sessions';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { BackgroundWork } from './background-work.js';
import { AuthGuard } from './http/auth.guard.js';
import { ProblemFilter } from './http/problem.filter.js';
import { CONTROLLERS } from './routes/controllers.js';
import { OpenApiController } from './routes/openapi.controller.js';
import { WebhookWork } from './webhook-work.js';

@Module({
  controllers: [...CONTROLLERS, OpenApiController],
  providers: [
    BackgroundWork,
    WebhookWork,
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class OrchestratorModule {
  static with(platform: Platform): DynamicModule {
    const { redis, wakeups } = platform;
    const agents = new AgentDirectory(platform);
    const dispatcher = new CellDispatcher(platform, redis, wakeups);
    const sessions = new SessionService(platform, agents, dispatcher);
    const cells = new CellService(platform, wakeups, sessions, dispatcher);
    const driver = new RunDriver(platform, wakeups, agents, cells);
    const runs = new RunService(platform, wakeups, sessions, dispatcher, driver);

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
        { provide: RunDriver, useValue: driver },
        { provide: RunService, useValue: runs },
      ],
    };
  }
}
