import { AuditLog } from '@bx/audit';
import { Blobs } from '@bx/journal';
import { ErasureService, noticeFailover, WebhookDelivery } from '@bx/operations';
import { Database, Jobs, LiveConfig, Logger, provide } from '@bx/runtime';
import { CellDispatcher } from '@bx/sessions';
import { Module, type OnModuleInit, type OnModuleDestroy } from '@nestjs/common';
import { SessionsModule } from '../sessions/sessions.module.js';
import { ErasureController } from './erasure.controller.js';
import { HealthController } from './health.controller.js';
import { OverviewController } from './overview.controller.js';

/** Health, the overview, erasure and webhooks. */
@Module({
  imports: [SessionsModule],
  controllers: [ErasureController, OverviewController, HealthController],
  providers: [
    provide(ErasureService, LiveConfig, Database, AuditLog, CellDispatcher),
    provide(WebhookDelivery, LiveConfig, Database, Logger),
  ],
})
export class OperationsModule implements OnModuleInit, OnModuleDestroy {
  constructor(
    private readonly webhooks: WebhookDelivery,
    erasure: ErasureService,
    blobs: Blobs,
    db: Database,
    jobs: Jobs,
  ) {
    jobs.handle('apply-retention', (tenant) => erasure.applyRetention(tenant));
    jobs.handle('finish-erasures', (tenant) => erasure.sweep(tenant));
    jobs.handle('delete-objects', (tenant) => blobs.sweep(db.tenant(tenant)));
    jobs.handle('notice-failover', () => noticeFailover(db.shared));
    jobs.handle('send-webhooks', (tenant) => webhooks.sweep(tenant));
  }

  onModuleInit(): Promise<void> {
    return this.webhooks.subscribe();
  }

  onModuleDestroy(): Promise<void> {
    return this.webhooks.close();
  }
}
