import { RunDriver } from '@bx/agent';
import { AuditLog } from '@bx/audit';
import { PublishedCatalogs } from '@bx/catalog';
import {
  ApprovalPresenter,
  ApprovalRequests,
  ApprovalService,
  Clearances,
  Reviews,
} from '@bx/governance';
import { Journal } from '@bx/journal';
import { Database, Jobs, Keyring, LiveConfig, provide, Wakeups } from '@bx/runtime';
import { CellDispatcher } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { ApprovalsController } from './approvals.controller.js';
import { WaitingWork } from './waiting-work.js';

/** The requests that wait for a person. */
@Module({
  imports: [CatalogModule, ClearanceModule, RunsModule, SessionsModule],
  controllers: [ApprovalsController],
  providers: [
    provide(Reviews, LiveConfig, Keyring, Journal, PublishedCatalogs),
    provide(ApprovalPresenter, Database, AuditLog, Journal, Clearances, Reviews),
    provide(ApprovalRequests, Database, AuditLog, Journal),
    provide(WaitingWork, Wakeups, RunDriver, CellDispatcher),
    provide(
      ApprovalService,
      Database,
      AuditLog,
      Journal,
      ApprovalPresenter,
      ApprovalRequests,
      WaitingWork,
    ),
  ],
})
export class ApprovalsModule {
  constructor(jobs: Jobs, approvals: ApprovalService) {
    jobs.handle('expire-approvals', (tenant) => approvals.expireOverdue(tenant));
    jobs.handle('ask-about-unsettled-writes', (tenant) => approvals.askAboutUnsettled(tenant));
  }
}
