import type * as api from '@bx/contract';
import type { Transport } from '../transport.js';

export const overview = {
  overview(query: Partial<api.OverviewQuery> = {}): Promise<api.Overview> {
    return this.request('GET', '/v1/overview', { query });
  },

  workers(): Promise<api.Worker[]> {
    return this.all('/v1/workers');
  },
} satisfies ThisType<Transport>;
