import type { OidcConfig } from '@bx/config';
import { clientAssertion } from '@bx/runtime';
import * as client from 'openid-client';

const BY_SECRET = {
  client_secret_basic: client.ClientSecretBasic,
  client_secret_post: client.ClientSecretPost,
  // The library would address the issuer, which Okta refuses.
  client_secret_jwt: (secret: string, tokenUrl: string) =>
    client.ClientSecretJwt(secret, {
      [client.modifyAssertion]: (_header, payload) => void (payload.aud = tokenUrl),
    }),
};
type SecretMethod = keyof typeof BY_SECRET;

/**
 * How bx proves itself at the token endpoint. Discovery lists the methods that the provider has,
 * but not the one that this client is registered with, so a refused one gives way to the next.
 */
export class ClientAuthentication {
  private refusals = 0;

  constructor(private readonly config: OidcConfig) {}

  readonly apply: client.ClientAuth = (server, ...request) => {
    const methods = this.methodsAt(server);
    return methods[this.refusals % methods.length]?.(server, ...request);
  };

  /** A provider that refuses the client has not spent the code, so asking again is safe. */
  async grant<T>(server: client.Configuration, request: () => Promise<T>): Promise<T> {
    for (let left = this.methodsAt(server.serverMetadata()).length - 1; ; left--) {
      const refusals = this.refusals;
      try {
        return await request();
      } catch (error) {
        if (!isClientRefused(error)) throw error;
        if (this.refusals === refusals) this.refusals++;
        if (left === 0) throw error;
      }
    }
  }

  private methodsAt(server: client.ServerMetadata): client.ClientAuth[] {
    const { clientId, clientSecret, clientKey, clientAuth } = this.config;
    const tokenUrl = server.token_endpoint ?? '';
    if (clientKey) {
      const signed = async (body: URLSearchParams): Promise<void> => {
        const fields = await clientAssertion(clientKey, clientId, tokenUrl);
        for (const [name, value] of Object.entries(fields)) body.set(name, value);
      };
      // The library awaits it.
      return [(_server, _client, body) => signed(body)];
    }
    if (!clientSecret) return [client.None()];

    const all = Object.keys(BY_SECRET) as SecretMethod[];
    const allowed = clientAuth ? [clientAuth] : server.token_endpoint_auth_methods_supported;
    const offered = all.filter((name) => allowed?.includes(name));
    return (offered.length > 0 ? offered : all).map((name) =>
      BY_SECRET[name](clientSecret, tokenUrl),
    );
  }
}

export function isClientRefused(error: unknown): boolean {
  return (
    error instanceof client.WWWAuthenticateChallengeError ||
    (error instanceof client.ResponseBodyError &&
      (error.status === 401 || /^(invalid|unauthorized)_client$/.test(error.error)))
  );
}
