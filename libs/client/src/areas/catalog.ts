import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

type CatalogFilter = Omit<api.CatalogQuery, keyof api.ListQuery>;

export const catalog = {
  agents(): Promise<api.Agent[]> {
    return this.all('/v1/agents');
  },

  catalog(filter: Partial<CatalogFilter> = {}): Promise<api.CatalogItem[]> {
    return this.all('/v1/catalog', filter);
  },

  catalogPage(query: Partial<api.CatalogQuery> = {}): Promise<api.List<api.CatalogItem>> {
    return this.request('GET', '/v1/catalog', { query });
  },

  catalogEntry(name: string, view: api.CatalogView = {}): Promise<api.CatalogEntry> {
    return this.request('GET', path`/v1/catalog/${name}`, { query: view });
  },

  stubs(view: api.CatalogView = {}): Promise<api.Stubs> {
    return this.request('GET', '/v1/catalog/stubs', { query: view });
  },

  access(view: api.CatalogView = {}): Promise<api.Access> {
    return this.request('GET', '/v1/access', { query: view });
  },

  operationAccessPage(
    query: Partial<api.OperationAccessQuery> = {},
  ): Promise<api.List<api.OperationAccess>> {
    return this.request('GET', '/v1/access/operations', { query });
  },

  roles(): Promise<api.Role[]> {
    return this.all('/v1/roles');
  },
} satisfies ThisType<Transport>;
