import { AgentModels, RunStarter, ScheduledWork, Scheduler, ScheduleService } from '@bx/agent';
import { AuditLog } from '@bx/audit';
import { Clearances } from '@bx/governance';
import { Database, Jobs, LiveConfig, provide } from '@bx/runtime';
import { AgentDirectory, ScriptService, SessionService } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ScriptsModule } from '../scripts/scripts.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { SchedulesController } from './schedules.controller.js';

/** Scripts and goals that run by the clock. */
@Module({
  imports: [CatalogModule, ClearanceModule, RunsModule, ScriptsModule, SessionsModule],
  controllers: [SchedulesController],
  providers: [
    provide(
      ScheduledWork,
      LiveConfig,
      Database,
      AgentDirectory,
      AgentModels,
      ScriptService,
      SessionService,
    ),
    provide(Scheduler, Database, AuditLog, ScheduledWork, RunStarter),
    provide(ScheduleService, Database, AuditLog, Clearances, ScheduledWork, RunStarter),
  ],
})
export class SchedulesModule {
  constructor(scheduler: Scheduler, jobs: Jobs) {
    jobs.handle('run-schedules', (tenant) => scheduler.sweep(tenant));
  }
}
