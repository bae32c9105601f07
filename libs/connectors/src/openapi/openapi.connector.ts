import type { OpenApiConnectorConfig } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import type { Connector, Invocation, Lookup, Operation, Reply, WriteFacts } from '@bx/plugin';
import type { Proof } from '../auth/credentials.js';
import { type ConnectorHost, ownInvocation } from '../connector-host.js';
import { type HttpRequest, Upstream } from '../http/upstream.js';
import { ArgumentValidator } from './argument-validator.js';
import { bindArguments, type BoundArguments } from './bind-arguments.js';
import { buildRequest, type Site } from './build-request.js';
import type { OpenApiDocument } from './document.js';
import { importRoutes } from './import-routes.js';
import { inspectWrite } from './inspect-write.js';
import { readDocument } from './read-document.js';
import { readRoute } from './read-route.js';
import { RelatedReads } from './related-reads.js';
import type { Route } from './route.js';
import { writeRoute } from './write-route.js';

/** A business system described by an OpenAPI document. Unless config differs, only GET is a read. */
export class OpenApiConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped: string[];
  readonly resendWindowMs: number;
  private readonly related: RelatedReads;
  private readonly routes: Map<Operation, Route>;
  private readonly validator: ArgumentValidator;
  private readonly site: Site;

  private constructor(
    private readonly connector: string,
    private readonly config: OpenApiConnectorConfig,
    private readonly document: OpenApiDocument,
    private readonly upstream: Upstream,
  ) {
    const { routes, skipped, endpoints } = importRoutes({ connector, document, config, upstream });
    this.routes = new Map(routes.map((route) => [route.operation, route]));
    this.operations = [...this.routes.keys()];
    this.skipped = skipped;
    this.related = new RelatedReads(routes, config);
    // A resend must also have arrived before the system forgets its key.
    this.resendWindowMs = config.idempotencyHeader
      ? config.idempotencyWindow - config.timeoutMs
      : 0;
    this.site = { baseUrl: baseUrlOf(config, document), endpoints };
    this.validator = new ArgumentValidator(document);
  }

  static async load(
    name: string,
    config: OpenApiConnectorConfig,
    host?: ConnectorHost,
  ): Promise<OpenApiConnector> {
    const upstream = new Upstream(name, config, host);
    const { openapi, tls, baseUrl } = config;
    const prove = (): Promise<Proof> => upstream.proofFor(ownInvocation(host));
    const document = await readDocument(openapi, { tls, baseUrl, prove });
    return new OpenApiConnector(name, config, document, upstream);
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const route = this.routeOf(operation);
    const bound = this.bind(route, args);
    this.validator.check(route, bound);
    const request = buildRequest(this.site, route, bound);
    return (invocation) =>
      operation.effect === 'read'
        ? this.read(route, request, invocation)
        : this.write(route, request, bound, invocation);
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    const route = this.routeOf(operation);
    const bound = this.bind(route, args);
    const record = this.related.recordOf(route, bound);
    return { ...inspectWrite(route, bound), record, collection: this.related.collectionOf(route) };
  }

  placeOf(operation: Operation, args: JsonObject): JsonObject | undefined {
    const route = this.routeOf(operation);
    // As they are sent, since pandas may give an id as 7.0 to a read and as 7 to a write.
    const sent = [...this.bind(route, args).parameters].map(([{ name }, value]) => [name, value]);
    return this.related.placeOf(route, { ...args, ...(Object.fromEntries(sent) as JsonObject) });
  }

  lookupFor(operation: Operation, args: JsonObject, callId: string): Lookup | undefined {
    const route = this.routeOf(operation);
    return this.related.lookupFor(route, this.bind(route, args), callId);
  }

  close(): Promise<void> {
    return this.upstream.close();
  }

  private routeOf(operation: Operation): Route {
    const route = this.routes.get(operation);
    if (!route) throw new Error(`${operation.name} belongs to another connector`);
    return route;
  }

  private bind(route: Route, args: JsonObject): BoundArguments {
    return bindArguments(this.document, route, args, this.related.hasRecord(route));
  }

  private read(route: Route, request: HttpRequest, invocation: Invocation): Promise<Reply> {
    return readRoute(route, request, {
      send: (page) => this.upstream.send(page, invocation),
      configured: this.config.paging,
      first: invocation.first,
    });
  }

  private write(
    route: Route,
    request: HttpRequest,
    { body }: BoundArguments,
    invocation: Invocation,
  ): Promise<Reply> {
    const { idempotencyHeader } = this.config;
    const headers = {
      ...(invocation.ifMatch && { 'if-match': invocation.ifMatch }),
      ...request.headers,
      ...(idempotencyHeader && { [idempotencyHeader.toLowerCase()]: invocation.callId }),
    };
    return writeRoute(
      route,
      { ...request, headers },
      {
        connector: this.connector,
        body,
        send: (outgoing) => this.upstream.send(outgoing, invocation),
      },
    );
  }
}

/** A downloaded document could change, so only a local one may say where credentials are sent. */
function baseUrlOf(
  { baseUrl, openapi }: OpenApiConnectorConfig,
  document: OpenApiDocument,
): string {
  const url = baseUrl ?? (/^https?:/.test(openapi) ? undefined : document.serverUrl);
  if (url && /^https?:\/\/[^{}]+$/.test(url)) return url;
  throw new Error('the connector needs a `baseUrl`');
}
