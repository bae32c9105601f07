import { AuditLog } from '@bx/audit';
import { Clearances } from '@bx/governance';
import { Database, provide } from '@bx/runtime';
import { AgentDirectory, ScriptLibrary, ScriptService } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { ScriptsController } from './scripts.controller.js';

/** Saving, reading and running scripts. */
@Module({
  imports: [CatalogModule, ClearanceModule, RunsModule, SessionsModule],
  controllers: [ScriptsController],
  providers: [
    provide(ScriptService, Database, AuditLog, Clearances, ScriptLibrary, AgentDirectory),
  ],
  exports: [ScriptService],
})
export class ScriptsModule {}
