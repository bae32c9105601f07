import type * as api from '@bx/contract';
import type { Transport } from '../transport.js';

export const signIn = {
  signInMethods(): Promise<api.SignInMethods> {
    return this.request('GET', '/v1/auth/methods');
  },

  /** Trades a key for a browser's cookie. Never repeated: failed attempts are counted. */
  async signIn(key: string): Promise<api.Me> {
    const me = await this.request<api.Me>('POST', '/v1/auth/key', { body: { key }, retries: 0 });
    this.csrfToken = me.csrfToken;
    return me;
  },

  /** A page that has a cookie calls this first, for the token that its writes must carry. */
  async me(): Promise<api.Me> {
    const me = await this.request<api.Me>('GET', '/v1/me');
    this.csrfToken = me.csrfToken;
    return me;
  },

  /** A link that signs one browser in as this key. */
  signInLink(): Promise<api.SignInLink> {
    return this.request('POST', '/v1/auth/links');
  },

  signOut(): Promise<api.SignOut> {
    return this.request('POST', '/v1/auth/sign-out');
  },
} satisfies ThisType<Transport>;
