import type { Operation } from '@bx/catalog';
import type { OpenApiConnectorConfig } from '@bx/config';
import type { JsonObject } from '@bx/json';
import type { Connector, Invocation, Lookup, Reply, WriteFacts } from '../connector.js';
import type { HttpRequest, HttpResponse, Upstream } from '../http/upstream.js';
import { firstPageUrl, readList } from '../paging/read-list.js';
import { planFromResponse } from '../paging/undeclared-paging.js';
import { ArgumentValidator } from './argument-validator.js';
import { bindArguments } from './bind-arguments.js';
import { buildRequest } from './build-request.js';
import { OpenApiDocument } from './document.js';
import { importRoutes } from './import-routes.js';
import { RelatedReads } from './related-reads.js';
import type { Route } from './route.js';

/** A business system described by an OpenAPI document. GET is a read; all else is a write. */
export class OpenApiConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped: string[];
  readonly resendWindowMs: number;
  private readonly related: RelatedReads;
  private readonly routes: Map<Operation, Route>;
  private readonly validator: ArgumentValidator;
  private readonly baseUrl: string;

  private constructor(
    name: string,
    private readonly config: OpenApiConnectorConfig,
    document: OpenApiDocument,
    private readonly upstream: Upstream,
  ) {
    const { routes, skipped } = importRoutes(name, document, config, upstream);
    this.routes = new Map(routes.map((route) => [route.operation, route]));
    this.operations = [...this.routes.keys()];
    this.skipped = skipped;
    this.related = new RelatedReads(routes, config.operations);
    // A resend must also have arrived before the system forgets its key.
    this.resendWindowMs = config.idempotencyHeader
      ? config.idempotencyWindow - config.timeoutMs
      : 0;
    this.baseUrl = baseUrlOf(config, document);
    this.validator = new ArgumentValidator(document);
  }

  static async load(
    name: string,
    config: OpenApiConnectorConfig,
    upstream: Upstream,
  ): Promise<OpenApiConnector> {
    return new OpenApiConnector(name, config, await OpenApiDocument.read(config.openapi), upstream);
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const route = this.routeOf(operation);
    const bound = bindArguments(route, args);
    this.validator.check(route, bound);
    const request = buildRequest(this.baseUrl, route, bound);
    return (invocation) =>
      operation.effect === 'read'
        ? this.read(route, request, invocation)
        : this.write(request, invocation);
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    return this.related.inspect(this.routeOf(operation), args);
  }

  lookupFor(operation: Operation, args: JsonObject, callId: string): Lookup | undefined {
    return this.related.lookupFor(this.routeOf(operation), { args, callId });
  }

  close(): Promise<void> {
    return this.upstream.close();
  }

  private routeOf(operation: Operation): Route {
    const route = this.routes.get(operation);
    if (!route) throw new Error(`${operation.name} belongs to another connector`);
    return route;
  }

  private async read(route: Route, request: HttpRequest, invocation: Invocation): Promise<Reply> {
    const fetchPage = (url: URL): Promise<HttpResponse> =>
      this.upstream.send({ ...request, url }, invocation);
    const declared = route.paging?.isPresumed ? undefined : route.paging;
    const url = declared ? firstPageUrl(request.url, declared) : request.url;
    const first = { path: route.path, url, response: await fetchPage(url) };
    const plan = declared ?? (await planFromResponse(first, this.config.paging, fetchPage));
    if (!plan) return toReply(first.response);

    // A plan that the response revealed starts again, with its own page size.
    const start = firstPageUrl(request.url, plan);
    const response = start.href === url.href ? first.response : await fetchPage(start);
    return { kind: 'list', pages: readList(plan, { url: start, response }, fetchPage) };
  }

  private async write(request: HttpRequest, invocation: Invocation): Promise<Reply> {
    const { idempotencyHeader } = this.config;
    if (idempotencyHeader) request.headers[idempotencyHeader.toLowerCase()] = invocation.callId;
    if (invocation.ifMatch) request.headers['if-match'] ??= invocation.ifMatch;
    return toReply(await this.upstream.send(request, invocation));
  }
}

function toReply({ body, isJson, headers }: HttpResponse): Reply {
  const etag = headers.etag?.toString();
  return !isJson && typeof body === 'string'
    ? { kind: 'text', value: body, etag }
    : { kind: 'value', value: body, etag };
}

/** A downloaded document could change, so only a local one may say where credentials are sent. */
function baseUrlOf(
  { baseUrl, openapi }: OpenApiConnectorConfig,
  document: OpenApiDocument,
): string {
  const declared = /^https?:/.test(openapi) ? undefined : document.root.servers?.[0]?.url;
  const url = baseUrl ?? declared;
  if (url && /^https?:\/\/[^{}]+$/.test(url)) return url;
  throw new Error('the connector needs a `baseUrl`');
}
