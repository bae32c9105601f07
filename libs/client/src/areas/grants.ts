import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const grants = {
  /** The caller's own, or for an admin those of `subject`. */
  grants(filter: Omit<api.GrantQuery, keyof api.ListQuery> = {}): Promise<api.Grant[]> {
    return this.all('/v1/grants', filter);
  },

  async revokeGrant(id: string): Promise<void> {
    await this.send('DELETE', path`/v1/grants/${id}`);
  },
} satisfies ThisType<Transport>;
