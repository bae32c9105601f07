import { AuditLog } from '@bx/audit';
import { PublishedCatalogs } from '@bx/catalog';
import { ApprovalRequests, Clearances, Reviews, Signers } from '@bx/governance';
import { Journal } from '@bx/journal';
import { Database, Keyring, LiveConfig, provide } from '@bx/runtime';
import { Module } from '@nestjs/common';

/** What the proxy must know of people: who may see what, and who has signed. */
@Module({
  providers: [
    provide(PublishedCatalogs, Database),
    provide(Clearances, LiveConfig, Database, Keyring, Journal, PublishedCatalogs),
    provide(Reviews, LiveConfig, Keyring, Journal, PublishedCatalogs),
    provide(Signers, LiveConfig, Reviews),
    provide(ApprovalRequests, Database, AuditLog, Journal),
  ],
  exports: [Clearances, Signers, ApprovalRequests],
})
export class GovernanceModule {}
