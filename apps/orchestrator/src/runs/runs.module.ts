import { AgentModels, GoalWork, RunDriver, RunService, RunStarter, RunWork } from '@bx/agent';
import { AuditLog } from '@bx/audit';
import { Backlog, Clearances, Quotas } from '@bx/governance';
import { Database, Jobs, LiveConfig, Logger, Metrics, provide, Wakeups } from '@bx/runtime';
import {
  AgentDirectory,
  CellDispatcher,
  CellService,
  CellSubmitter,
  ScriptLibrary,
  SessionService,
} from '@bx/sessions';
import { Module, type OnModuleDestroy } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { QuotasModule } from '../quotas/quotas.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { RunsController } from './runs.controller.js';

/** Agents at work on a goal or a script. */
@Module({
  imports: [CatalogModule, ClearanceModule, QuotasModule, SessionsModule],
  controllers: [RunsController],
  providers: [
    provide(AgentModels, LiveConfig, AgentDirectory),
    provide(GoalWork, Metrics, Logger, Quotas, AgentDirectory, ScriptLibrary, AgentModels),
    provide(RunWork, AgentDirectory, CellService, CellSubmitter, ScriptLibrary, GoalWork),
    provide(RunDriver, Database, AuditLog, Wakeups, Logger, RunWork, CellService, SessionService),
    provide(
      RunStarter,
      Database,
      Quotas,
      Backlog,
      SessionService,
      CellDispatcher,
      AgentModels,
      RunDriver,
      AgentDirectory,
    ),
    provide(
      RunService,
      Database,
      AuditLog,
      Wakeups,
      CellService,
      CellDispatcher,
      RunDriver,
      Clearances,
    ),
  ],
  exports: [AgentModels, RunDriver, RunStarter, RunService],
})
export class RunsModule implements OnModuleDestroy {
  constructor(
    private readonly driver: RunDriver,
    jobs: Jobs,
    config: LiveConfig,
  ) {
    for (const tenant of config.current.tenants.keys()) driver.listen(tenant);
    jobs.handle('resume-runs', (tenant) => driver.sweep(tenant));
  }

  onModuleDestroy(): Promise<void> {
    return this.driver.close();
  }
}
