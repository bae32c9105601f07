import { AuditLog } from '@bx/audit';
import { LearnedFields, PublishedCatalogs } from '@bx/catalog';
import { ConnectorService } from '@bx/operations';
import { Database, Keyring, LiveConfig, provide, Wakeups } from '@bx/runtime';
import { AgentDirectory } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { CatalogController } from './catalog.controller.js';
import { ConnectorsController } from './connectors.controller.js';

/** Agents, connectors and the operations that they offer. */
@Module({
  controllers: [CatalogController, ConnectorsController],
  providers: [
    provide(PublishedCatalogs, Database),
    provide(LearnedFields, Database),
    provide(AgentDirectory, LiveConfig, PublishedCatalogs, LearnedFields),
    provide(ConnectorService, LiveConfig, Database, Keyring, AuditLog, Wakeups, PublishedCatalogs),
  ],
  exports: [AgentDirectory, PublishedCatalogs],
})
export class CatalogModule {}
