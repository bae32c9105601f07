import { AuditLog } from '@bx/audit';
import { ErasureService, WebhookDelivery } from '@bx/operations';
import { Database, LiveConfig, Logger, provide } from '@bx/runtime';
import { CellDispatcher } from '@bx/sessions';
import { Module } from '@nestjs/common';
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
  exports: [ErasureService, WebhookDelivery],
})
export class OperationsModule {}
