import { AuditLog } from '@bx/audit';
import { GrantFlow, GrantService } from '@bx/operations';
import { Database, Jobs, Keyring, provide } from '@bx/runtime';
import { InputService } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { AuthGuard } from '../http/auth.guard.js';
import { IdentityModule } from '../identity/identity.module.js';
import { InputsModule } from '../inputs/inputs.module.js';
import { QuotasModule } from '../quotas/quotas.module.js';
import { GrantsController } from './grants.controller.js';

/** Each person's own grants to business systems. */
@Module({
  imports: [IdentityModule, InputsModule, QuotasModule],
  controllers: [GrantsController],
  providers: [
    AuthGuard,
    provide(GrantFlow, Database, Keyring),
    provide(GrantService, Database, AuditLog, InputService),
  ],
})
export class GrantsModule {
  constructor(grants: GrantService, jobs: Jobs) {
    jobs.handle('resume-granted-calls', (tenant) => grants.resumeWaiting(tenant));
  }
}
