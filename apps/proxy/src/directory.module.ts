import { AuditLog } from '@bx/audit';
import { LearnedFields } from '@bx/catalog';
import { ConnectorHosts } from '@bx/connectors';
import { Directory, GrantKeeper, LiveConnectors } from '@bx/gateway';
import { Clearances } from '@bx/governance';
import { Database, Keyring, LiveConfig, Logger, provide, Wakeups } from '@bx/runtime';
import { ScriptLibrary } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { GovernanceModule } from './governance.module.js';

/** Each tenant's connectors and scripts. */
@Module({
  imports: [GovernanceModule],
  providers: [
    provide(ConnectorHosts, Database, Keyring, Wakeups, Logger),
    provide(LiveConnectors, Database, Logger, ConnectorHosts),
    provide(LearnedFields, Database),
    provide(ScriptLibrary, Database, Keyring, Clearances),
    provide(Directory, LiveConfig, LiveConnectors, LearnedFields, ScriptLibrary),
    provide(GrantKeeper, LiveConfig, Database, AuditLog, LiveConnectors, Logger),
  ],
  exports: [Directory],
})
export class DirectoryModule {}
