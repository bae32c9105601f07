import { isJsonObject, type Json } from '@bx/contract';
import { type Invocation, type Operation, UpstreamError } from '@bx/plugin';
import type { HttpResponse, Upstream } from '../http/upstream.js';
import { withQuery } from '../paging/page-url.js';
import { failureWithin, isWebPage } from '../write-replies.js';
import type { ODataRequest } from './build-request.js';
import { CsrfProtection } from './csrf.js';
import type { Version } from './metadata/model.js';
import type { Pairs } from './query/write-query.js';

/** Without the parameter, a service may round a decimal or an Int64 to a double. */
const EXACT_JSON = 'application/json;IEEE754Compatible=true';
const HEADERS: Record<Version, Record<string, string>> = {
  2: { accept: 'application/json', dataserviceversion: '2.0', maxdataserviceversion: '2.0' },
  4: { accept: EXACT_JSON, 'odata-version': '4.0', 'odata-maxversion': '4.0' },
};

/** An address under a service's root, with the root's own query. */
export function addressIn(root: string, path: string, query: Pairs = []): URL {
  const url = new URL(root);
  url.pathname = `${url.pathname.replace(/\/(\$metadata)?$/, '')}/${path}`;
  const full = withQuery(url, [...url.searchParams, ...query]);
  // Not every service decodes the names of its options.
  full.search = full.search.replace(/(?<=[?&])%(24|40)/g, decodeURIComponent);
  return full;
}

export interface Sending extends Pick<ODataRequest, 'method' | 'body'> {
  url: URL;
  effect: Operation['effect'];
  ifMatch?: string;
}

/** Speaks one version of OData to one service. */
export class Service {
  private readonly csrf: CsrfProtection;

  constructor(
    private readonly name: string,
    private readonly upstream: Upstream,
    readonly root: string,
    readonly version: Version,
  ) {
    this.csrf = new CsrfProtection(upstream, addressIn(root, ''));
  }

  /** The answer's body comes without version 2's `d`. It is JSON, or nothing. */
  async send(
    { method, url, body, effect, ifMatch }: Sending,
    invocation: Invocation,
  ): Promise<HttpResponse> {
    const headers = {
      ...HEADERS[this.version],
      ...(ifMatch && { 'if-match': ifMatch }),
      // Without it, CAP's adapter drops the parameters of an action, although they are in the URL.
      ...((body !== undefined || method === 'POST') && {
        'content-type': this.version === 4 ? EXACT_JSON : 'application/json',
      }),
    };
    const request = {
      method,
      url,
      effect,
      headers,
      body: body === undefined ? body : JSON.stringify(body),
    };
    const sender = method === 'GET' ? this.upstream : this.csrf;
    const response = await sender.send(request, invocation).catch((error: unknown) => {
      if (!(error instanceof UpstreamError) || !isWebPage(error.facts.body)) throw error;
      // A gateway's page does not speak for the system behind it.
      throw new UpstreamError(error.message, { ...error.facts, mayHaveActed: true }, error.code);
    });
    return { ...response, body: this.contentOf(response) };
  }

  unexpected(status: number, body?: Json): UpstreamError {
    const message = `The ${this.name} system answered HTTP ${status}, but not with the reply that it declares`;
    return new UpstreamError(message, { status, body, mayHaveActed: true });
  }

  private contentOf({ status, body, isJson }: HttpResponse): Json {
    if (!isJson) throw this.unexpected(status);
    if (body === null) return null;
    if (!isJsonObject(body)) throw this.unexpected(status);
    if (this.version === 2 && 'd' in body) return body.d ?? null;
    const isAnswer = Object.keys(body).some((key) => /^@(odata\.)?context$/.test(key));
    const isFailure = !isAnswer && failureWithin(body, undefined, []);
    if (this.version === 2 || isFailure)
      throw this.unexpected(status, isFailure ? body : undefined);
    return body;
  }
}
