import { AuditLog, SiemForwarder } from '@bx/audit';
import { PublishedCatalogs } from '@bx/catalog';
import { AuditTrail, Clearances, RecordStories } from '@bx/governance';
import { Journal, SealedFiles } from '@bx/journal';
import { ReceiptService } from '@bx/operations';
import { Database, Jobs, Keyring, LiveConfig, Logger, Metrics, provide } from '@bx/runtime';
import { Module, type OnModuleInit, type OnModuleDestroy } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { AuditController } from './audit.controller.js';
import { ReceiptsController } from './receipts.controller.js';
import { StoriesController } from './stories.controller.js';

const MEASURE_LAG_MS = 2000;

/** Reading, proving and forwarding the audit log. */
@Module({
  imports: [CatalogModule, ClearanceModule, SessionsModule],
  controllers: [AuditController, ReceiptsController, StoriesController],
  providers: [
    provide(AuditTrail, Database, AuditLog, Clearances),
    provide(RecordStories, Database, AuditTrail, Journal, PublishedCatalogs, Clearances),
    provide(
      ReceiptService,
      LiveConfig,
      Database,
      Keyring,
      AuditLog,
      Journal,
      SealedFiles,
      Clearances,
    ),
    provide(SiemForwarder, LiveConfig, Database, Metrics, Logger),
  ],
})
export class AuditModule implements OnModuleInit, OnModuleDestroy {
  constructor(
    private readonly jobs: Jobs,
    private readonly forwarder: SiemForwarder,
    trail: AuditTrail,
  ) {
    jobs.handle('index-audit', (tenant) => trail.sweep(tenant));
    jobs.handle('forward-audit', (tenant) => forwarder.sweep(tenant));
  }

  onModuleInit(): void {
    this.jobs.repeatHere('Measuring the SIEM lag', MEASURE_LAG_MS, () =>
      this.forwarder.measureLag(),
    );
  }

  onModuleDestroy(): Promise<void> {
    return this.forwarder.close();
  }
}
