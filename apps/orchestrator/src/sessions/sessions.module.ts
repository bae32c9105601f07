import { AuditLog } from '@bx/audit';
import { Backlog, Clearances, Quotas } from '@bx/governance';
import { Journal, SealedFiles } from '@bx/journal';
import { CellQueue, Database, Jobs, Keyring, provide, RedisLink, Wakeups } from '@bx/runtime';
import {
  AgentDirectory,
  CellDispatcher,
  CellService,
  CellSubmitter,
  FileService,
  ScriptLibrary,
  SessionService,
  UndoService,
} from '@bx/sessions';
import { Module, type OnModuleInit } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { QuotasModule } from '../quotas/quotas.module.js';
import { CellsController } from './cells.controller.js';
import { FilesController } from './files.controller.js';
import { SessionsController } from './sessions.controller.js';
import { UndoController } from './undo.controller.js';

const CHECK_MS = 2000;

/** Sessions with their cells and files, and the scripts that those can call. */
@Module({
  imports: [CatalogModule, ClearanceModule, QuotasModule],
  controllers: [SessionsController, CellsController, FilesController, UndoController],
  providers: [
    provide(CellDispatcher, Database, AuditLog, RedisLink, Wakeups, CellQueue),
    provide(
      SessionService,
      Database,
      Keyring,
      AuditLog,
      Quotas,
      AgentDirectory,
      CellDispatcher,
      Clearances,
    ),
    provide(
      CellSubmitter,
      Database,
      Quotas,
      Backlog,
      AgentDirectory,
      SessionService,
      CellDispatcher,
    ),
    provide(CellService, Database, Wakeups, CellDispatcher, Journal, Clearances),
    provide(FileService, Database, AuditLog, SealedFiles, Clearances, SessionService),
    provide(UndoService, Database, AuditLog, CellSubmitter),
    provide(ScriptLibrary, Database, Keyring, Clearances),
  ],
  exports: [CellDispatcher, SessionService, CellSubmitter, CellService, FileService, ScriptLibrary],
})
export class SessionsModule implements OnModuleInit {
  constructor(
    private readonly jobs: Jobs,
    private readonly dispatcher: CellDispatcher,
    sessions: SessionService,
  ) {
    jobs.handle('end-spent-sessions', (tenant) => sessions.endSpent(tenant));
    jobs.handle('resend-cells', (tenant) => dispatcher.sweep(tenant));
  }

  onModuleInit(): void {
    this.jobs.repeatHere('The check for workers', CHECK_MS, () => this.dispatcher.noteOutage());
  }
}
