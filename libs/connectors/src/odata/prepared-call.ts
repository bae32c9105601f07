import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { type Invocation, type Page, type Reply, UpstreamError } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';
import type { BoundCall, Endpoint } from './bind-call.js';
import { buildRequest, type ODataRequest } from './build-request.js';
import { decodeRecord, decodeValue, etagIn, numberFrom } from './decode.js';
import type { Member, Shape } from './metadata/model.js';
import { Query } from './query/query.js';
import { isGrouped, type Pairs, writeQuery } from './query/write-query.js';
import { readCollection, totalIn, withCount } from './read-collection.js';
import { addressIn, type Service } from './service.js';

/** One call whose arguments are in order, ready to be sent. */
export class PreparedCall {
  private readonly request: ODataRequest;
  private readonly query: Query | undefined;

  constructor(
    private readonly service: Service,
    private readonly route: Endpoint,
    call: BoundCall,
    private readonly pageSize: number,
  ) {
    this.request = buildRequest(route, call, service.version);
    this.query = route.routine ? undefined : route.shape && Query.of(route.shape, call.options);
    // What this version cannot express is refused now, before anything is recorded as sent.
    this.urlOf([]);
  }

  async send(invocation: Invocation): Promise<Reply> {
    const { verb, operation, routine } = this.route;
    if (verb === 'count') return this.count(invocation);
    if (operation.effect === 'read' && operation.returns.list) {
      return { kind: 'list', pages: await this.list(invocation) };
    }
    const { status, headers, body } = await this.fetch(this.urlOf(invocation.needs), invocation);
    const etag = etagIn(body) ?? headers.etag?.toString();
    if (body === null) {
      if (status === 200 && (verb === 'get' || verb === 'create'))
        throw this.service.unexpected(status);
      return { kind: 'value', value: null, etag };
    }
    if (routine)
      return { kind: 'value', value: routine.result ? resultIn(body, routine.result) : null, etag };
    const { shape } = this.query as Query;
    const record = recordIn(body, shape);
    if (!record) throw this.service.unexpected(status);
    return { kind: 'value', value: decodeRecord(record, shape), etag };
  }

  private urlOf(needs?: string[], more: Pairs = []): URL {
    const { service, request, query } = this;
    const options = query ? writeQuery(query, service.version, needs) : [];
    return addressIn(service.root, request.path, [...request.query, ...options, ...more]);
  }

  private fetch(url: URL, invocation: Invocation): Promise<HttpResponse> {
    const { verb, operation, routine } = this.route;
    // `*` keeps an update from creating its record. CAP wants one even for a function of a record.
    const isOfRecord = !!routine?.binding && !routine.binding.isList && operation.effect === 'read';
    const anyVersion = (verb === 'update' && !!operation.record) || isOfRecord;
    const ifMatch = invocation.ifMatch ?? (anyVersion ? '*' : undefined);
    return this.service.send(
      { ...this.request, url, effect: operation.effect, ifMatch },
      invocation,
    );
  }

  private async count(invocation: Invocation): Promise<Reply> {
    const url = withCount(this.urlOf([], [['$top', '1']]), this.service.version);
    const { status, body } = await this.fetch(url, invocation);
    const value = numberFrom(scalarText(totalIn(body) ?? null));
    if (value === undefined) throw this.service.unexpected(status);
    return { kind: 'value', value };
  }

  private async list(invocation: Invocation): Promise<AsyncIterable<Page>> {
    const { query, route } = this;
    const allows = query && route.set?.allows;
    const pages = await readCollection({
      url: this.urlOf(invocation.needs),
      version: this.service.version,
      keys: query?.apply ? [] : ((query?.shape ?? route.routine?.result?.shape)?.keys ?? []),
      pageSize: allows?.paging ? this.pageSize : 0,
      isCountable: !!allows?.count,
      first: invocation.first,
      send: (url) => this.fetch(url, invocation),
    });
    if (query) return decoded(pages, rowDecoder(query), query.columns(invocation.needs));
    const item = { ...route.routine?.result, isList: false } as Member;
    return decoded(pages, (row) => decodeValue(row, item));
  }
}

async function* decoded(
  pages: AsyncIterable<Page>,
  decode: (row: Json) => Json,
  columns?: string[],
): AsyncGenerator<Page> {
  for await (const page of pages) yield { ...page, rows: page.rows.map(decode), path: [], columns };
}

function rowDecoder(query: Query): (row: Json) => Json {
  const { apply, rowShape } = query;
  if (!apply || !isGrouped(query)) return (row) => decodeRecord(row, rowShape);
  const asked = new Set(query.columns());
  const aliases = [...apply.aliases.keys()].filter((name) => asked.has(name));
  return (row) => {
    const entries = Object.entries(decodeRecord(row, rowShape) as JsonObject);
    if (aliases.length > 0 && !entries.some(([name]) => aliases.includes(name))) {
      const message =
        'The system ignored apply. Read the rows with filter and select, and add them up in code.';
      throw new UpstreamError(message, { mayHaveActed: false });
    }
    // CAP adds some row's ETag field to each group.
    return Object.fromEntries(entries.filter(([name]) => asked.has(name)));
  };
}

/** Some version 2 services put even one record under `results`. */
function recordIn(body: Json, { members }: Shape): JsonObject | undefined {
  if (!isJsonObject(body)) return undefined;
  if (isJsonObject(body.results) && !members.has('results')) return body.results;
  return Object.keys(body).some((name) => members.has(name)) ? body : undefined;
}

/** What is not an entity comes under `value`, `results`, or the routine's own name. */
function resultIn(body: Json, result: Member): Json {
  const wrappers = ['value', 'results', result.name].filter(
    (name) => result.isList || !result.shape?.members.has(name),
  );
  const wrapper = isJsonObject(body) ? wrappers.find((name) => name in body) : undefined;
  return decodeValue(wrapper ? ((body as JsonObject)[wrapper] ?? null) : body, result);
}
