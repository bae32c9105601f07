import { PublishedCatalogs } from '@bx/catalog';
import { Clearances } from '@bx/governance';
import { Journal } from '@bx/journal';
import { Database, Keyring, LiveConfig, provide } from '@bx/runtime';
import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';

/** What people may see of each other's work. */
@Module({
  imports: [CatalogModule],
  providers: [provide(Clearances, LiveConfig, Database, Keyring, Journal, PublishedCatalogs)],
  exports: [Clearances],
})
export class ClearanceModule {}
