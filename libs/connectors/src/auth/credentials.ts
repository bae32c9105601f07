import type { AuthSettings, OAuthConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Invocation } from '@bx/plugin';
import type { Agent } from 'undici';
import type { ConnectorHost } from '../connector-host.js';
import { type Scheme, schemeOf } from './schemes.js';
import { MIN_SECRET_CHARS, type Secret, SecretFilter } from './secret-filter.js';
import { agentFor } from './tls.js';
import { TokenEndpoint } from './token-endpoint.js';

/** Their values, such as `2024-01-01`, also occur in data, and hiding them there would corrupt it. */
const PLAIN_HEADERS = /^(accept|content-|prefer$|user-agent$|cache-control$)|version$/i;

/** What the host adds to one request. */
export interface Proof {
  headers: Record<string, string>;
  addTo(url: URL): URL;
  secrets: SecretFilter;
  /** Drops its tokens after a 401. True if the next request will have new ones. */
  discard(): boolean;
}

/** A connector's credentials and fixed headers. Code can neither set nor see them. */
export class Credentials {
  private readonly schemes: Scheme[];
  private readonly fixed: (Required<Secret> & { isSecret: boolean })[];
  private tokenAgent?: Agent;

  constructor(
    connector: string,
    config: AuthSettings & { timeoutMs: number },
    host?: ConnectorHost,
  ) {
    const endpointOf = (client: OAuthConfig): TokenEndpoint => {
      this.tokenAgent ??= agentFor(config.tls, { alsoPublicCas: true });
      return new TokenEndpoint(connector, client, this.tokenAgent, config.timeoutMs);
    };
    this.schemes = config.auth.map((auth) => schemeOf(auth, { connector, endpointOf, host }));
    this.fixed = Object.entries(config.headers).map(([name, { value, secret }]) => ({
      name: name.toLowerCase(),
      value,
      isSecret: secret ?? !PLAIN_HEADERS.test(name),
    }));

    if (this.schemes.filter(({ isPersonal }) => isPersonal).length > 1) {
      throw new BxError('invalid_config', 'auth may have only one user-oauth');
    }
    const twice = [true, false]
      .map((isLoading) => this.namesIn('header', this.schemesFor({ isLoading })))
      .flatMap((names) => names.filter((name, index) => names.indexOf(name) !== index))[0];
    if (twice) throw new BxError('invalid_config', `auth and headers set ${twice} more than once`);
  }

  sets(location: Scheme['location'], name: string): boolean {
    return this.namesIn(location).includes(name.toLowerCase());
  }

  async proofFor(invocation: Invocation): Promise<Proof> {
    const headers = Object.fromEntries(this.fixed.map(({ name, value }) => [name, value]));
    const query = new URLSearchParams();
    const secrets: Secret[] = this.fixed.filter(({ isSecret }) => isSecret);
    const discards: (() => void)[] = [];

    for (const scheme of this.schemesFor(invocation)) {
      const { location, name, prefix = '', related = [] } = scheme;
      const value = await scheme.secretFor(invocation);
      if (location === 'query') query.set(name, value);
      else headers[name.toLowerCase()] = prefix + value;
      secrets.push({ name, value }, ...related.map((one) => ({ value: one })));
      if (value.length < MIN_SECRET_CHARS) secrets.push({ name, value: prefix + value });
      if (scheme.discard) discards.push(() => scheme.discard?.(invocation, value));
    }

    return {
      headers,
      addTo: (url) => (query.size > 0 ? this.withQuery(url, query) : url),
      secrets: new SecretFilter(secrets),
      discard() {
        for (const discard of discards) discard();
        return discards.length > 0;
      },
    };
  }

  /** Waits for a refresh under way, whose result may be the only token that still works. */
  async close(): Promise<void> {
    try {
      for (const scheme of this.schemes) await scheme.close?.();
    } finally {
      await this.tokenAgent?.destroy();
    }
  }

  /** The rest of the query keeps its spelling, which a vendor's next link may depend on. */
  private withQuery(url: URL, query: URLSearchParams): URL {
    const isOurs = (pair: string): boolean =>
      [...new URLSearchParams(pair).keys()].some((name) => this.sets('query', name));
    const others = url.search.slice(1).split('&');
    const result = new URL(url);
    result.search = [...others.filter((pair) => pair && !isOurs(pair)), query.toString()].join('&');
    return result;
  }

  /** A credential in the same header as the person's serves only to load the connector. */
  private schemesFor({ isLoading }: Pick<Invocation, 'isLoading'>): Scheme[] {
    const taken = this.schemes.find(({ isPersonal }) => isPersonal)?.name.toLowerCase();
    return this.schemes.filter(({ isPersonal, name }) =>
      isPersonal ? !isLoading : isLoading || name.toLowerCase() !== taken,
    );
  }

  private namesIn(location: Scheme['location'], among = this.schemes): string[] {
    const schemes = among.filter((scheme) => scheme.location === location);
    const all = location === 'header' ? [...schemes, ...this.fixed] : schemes;
    return all.map(({ name }) => name.toLowerCase());
  }
}
