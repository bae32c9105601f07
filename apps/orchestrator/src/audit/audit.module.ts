import { AuditLog, SiemForwarder } from '@bx/audit';
import { AuditTrail, Clearances } from '@bx/governance';
import { Journal, SealedFiles } from '@bx/journal';
import { ReceiptService } from '@bx/operations';
import { Database, Keyring, LiveConfig, Logger, Metrics, provide } from '@bx/runtime';
import { Module } from '@nestjs/common';
import { ClearanceModule } from '../clearance/clearance.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { AuditController } from './audit.controller.js';
import { ReceiptsController } from './receipts.controller.js';

/** Reading, proving and forwarding the audit log. */
@Module({
  imports: [ClearanceModule, SessionsModule],
  controllers: [AuditController, ReceiptsController],
  providers: [
    provide(AuditTrail, Database, AuditLog, Clearances),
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
  exports: [AuditTrail, SiemForwarder],
})
export class AuditModule {}
