import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { SubmitOptions, Transport } from '../transport.js';

export const keys = {
  /** If the first answer was lost, the key comes back without its secret: revoke it. */
  createKey(
    key: api.NewKey,
    { idempotencyKey }: Pick<SubmitOptions, 'idempotencyKey'> = {},
  ): Promise<api.Key> {
    return this.request('POST', '/v1/keys', { body: key, idempotencyKey });
  },

  keys(): Promise<api.Key[]> {
    return this.all('/v1/keys');
  },

  async revokeKey(id: string): Promise<void> {
    await this.send('DELETE', path`/v1/keys/${id}`);
  },

  /** Lets a person whose access was revoked sign in again. */
  async reinstateKey(id: string): Promise<void> {
    await this.send('POST', path`/v1/keys/${id}/reinstate`);
  },
} satisfies ThisType<Transport>;
