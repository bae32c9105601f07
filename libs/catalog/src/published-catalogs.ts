import { BxError } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Database } from '@bx/runtime';
import * as catalogs from './tables/catalogs.js';

/** The catalogs that the proxy has published, for roles that hold no connector secrets. */
export class PublishedCatalogs {
  private readonly cache = new Map<string, { version: string; operations: Operation[] }>();

  constructor(private readonly db: Database) {}

  async operationsOf(tenant: string): Promise<Operation[]> {
    const cached = this.cache.get(tenant);
    const latest = await catalogs.latest<Operation>(this.db.tenant(tenant), cached?.version);
    if (!latest) {
      const message = 'No proxy has published a catalog yet. Start `bx serve proxy`.';
      throw new BxError('proxy_unavailable', message);
    }
    const operations = latest.operations ?? cached?.operations ?? [];
    this.cache.set(tenant, { version: latest.version, operations });
    return operations;
  }
}
