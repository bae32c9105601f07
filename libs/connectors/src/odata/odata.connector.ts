import { applyOverrides } from '@bx/catalog';
import type { ODataConnectorConfig } from '@bx/config';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type {
  Connector,
  Invocation,
  Operation,
  Reach,
  RecordRead,
  Reply,
  WriteFacts,
} from '@bx/plugin';
import { type ConnectorHost, ownInvocation } from '../connector-host.js';
import { Upstream } from '../http/upstream.js';
import {
  bindCall,
  type BoundCall,
  conformAll,
  type Endpoint,
  membersOf,
  nestedIn,
  reachOf,
} from './bind-call.js';
import { describeRoute } from './describe-route.js';
import { entityOf } from './entity.js';
import { type Model, navigationsOf, type Shape } from './metadata/model.js';
import { readModel } from './metadata/read-model.js';
import { PreparedCall } from './prepared-call.js';
import { isHome, keysOf, type Route, routesOf } from './routes.js';
import { addressIn, Service } from './service.js';

/** An OData v2 or v4 service, of which all is known from its $metadata. */
export class ODataConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped: string[] = [];
  readonly resendWindowMs = 0;
  private readonly byName: Map<string, Endpoint>;
  private readonly byPlace: Map<string, Endpoint>;
  private readonly service: Service;

  private constructor(
    name: string,
    private readonly config: ODataConnectorConfig,
    private readonly upstream: Upstream,
    model: Model,
  ) {
    const imported = routesOf(model);
    const shapes = [...new Set(imported.flatMap(({ shape }) => shape ?? []))];
    const described = imported.map((route) => ({
      ...route,
      operation: { ...describeRoute(name, route, model.version), entity: entityOf(route, shapes) },
    }));
    const routes = applyOverrides<Endpoint>(name, described, config);
    this.byName = new Map(routes.map((route) => [route.operation.name, route]));
    this.byPlace = new Map(routes.map((route) => [addressOf(route, route.verb), route]));
    this.operations = routes.map(({ operation }) => operation);
    this.service = new Service(name, upstream, config.odata, model.version);
    for (const route of routes.filter(({ operation }) => operation.effect === 'write')) {
      route.operation.record = this.getterOf(route)?.operation.name;
    }
  }

  static async load(
    name: string,
    config: ODataConnectorConfig,
    host?: ConnectorHost,
  ): Promise<ODataConnector> {
    const upstream = new Upstream(name, config, host);
    try {
      const url = addressIn(config.odata, '$metadata');
      const request = { method: 'GET', url, headers: { accept: 'application/xml' } };
      const { body, bytes } = await upstream.send(request, ownInvocation(host));
      return new ODataConnector(
        name,
        config,
        upstream,
        readModel(bytes?.toString() ?? scalarText(body)),
      );
    } catch (error) {
      await upstream.close();
      throw error;
    }
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const route = this.routeOf(operation);
    const call = new PreparedCall(this.service, route, bindCall(route, args), this.config.pageSize);
    return (invocation) => call.send(invocation);
  }

  reachOf(operation: Operation, args: JsonObject): Reach {
    const route = this.routeOf(operation);
    return reachOf(route, bindCall(route, args));
  }

  inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    const route = this.routeOf(operation);
    const { verb, shape } = route;
    const call = bindCall(route, args);
    const keys = keysIn(route, call);
    const inputs = conformAll(call.inputs, membersOf(route), true);
    const record = this.recordOf(route, keys, inputs);
    const [getter, ...others] = verb === 'create' ? (shape?.keys ?? []) : [];
    const member = getter && others.length === 0 && this.sibling(route, 'get');
    return {
      fields: { ...keys, ...inputs },
      content: [keys, inputs],
      readOnly: call.readOnly,
      path: `${operation.path} ${JSON.stringify(keys)}`,
      setsState: verb === 'update' || verb === 'delete',
      record,
      collection:
        verb !== 'create'
          ? undefined
          : {
              list: this.sibling(route, 'list')?.operation,
              member: member ? { operation: member.operation, key: getter.name } : undefined,
            },
      applyTo: (before) => {
        if (verb === 'update') return merged(before, inputs);
        // What an action makes of its record is not known.
        return verb === 'delete' || record ? (verb === 'call' ? before : null) : inputs;
      },
    };
  }

  placeOf(operation: Operation, args: JsonObject): JsonObject | undefined {
    const route = this.routeOf(operation);
    const call = bindCall(route, args);
    const showsRecords = (route.verb === 'get' || route.verb === 'list') && !call.options.apply;
    return showsRecords && isHome(route) ? keysIn(route, call) : undefined;
  }

  lookupFor(): undefined {
    return undefined;
  }

  close(): Promise<void> {
    return this.upstream.close();
  }

  private routeOf(operation: Operation): Endpoint {
    const route = this.byName.get(operation.name);
    if (!route) throw new Error(`${operation.name} belongs to another connector`);
    return route;
  }

  private sibling(route: Route, verb: Route['verb']): Endpoint | undefined {
    return this.byPlace.get(addressOf(route, verb));
  }

  private getterOf(route: Route): Endpoint | undefined {
    const { verb, set, routine } = route;
    const isOfOne = verb !== 'create' && !!set && !routine?.binding?.isList;
    return isOfOne ? this.sibling(route, 'get') : undefined;
  }

  private recordsIn(read: string, row: Json, wanted: Shape): Json[] {
    const route = this.byName.get(read);
    const within = (value: Json | undefined, shape: Shape): Json[] =>
      [value ?? null]
        .flat()
        .filter(isJsonObject)
        .flatMap((record) => [
          ...(shape === wanted ? [record] : []),
          ...navigationsOf(shape).flatMap((one) => within(record[one.name], one.shape)),
        ]);
    const shape = route?.routine ? route.routine.result?.shape : route?.shape;
    return shape ? within(row, shape) : [];
  }

  /** The record is read with the parts that the write replaces, so that those are previewed too. */
  private recordOf(route: Endpoint, keys: JsonObject, inputs: JsonObject): RecordRead | undefined {
    const getter = this.getterOf(route);
    const shape = getter?.shape;
    if (!getter || !shape) return undefined;
    const values = Object.values(keys);
    const names = [...keysOf(getter).keys()];
    const place = Object.fromEntries(names.map((name, at) => [name, values[at] ?? null]));
    const parts = (route.routine ? [] : nestedIn(inputs, shape, [])).filter(
      ([{ how }]) => how === 'written',
    );
    const expand = [...new Set(parts.map(([{ path }]) => path.join('/')))].join();

    const list = this.sibling(route, 'list');
    const own = [...(getter.steps.at(-1)?.keys ?? [])];
    const above = Object.entries(place).slice(0, names.length - own.length);
    return {
      operation: getter.operation,
      args: { ...place, ...(expand && { expand }) },
      place,
      list: list && {
        operation: list.operation,
        place: Object.fromEntries(above),
        key: own.at(-1)?.[0] ?? '',
        keyFields: own.map(([, { name }]) => name),
      },
      // A contained record's key says which it is only beside its owner's.
      alikeIn: getter.navigation ? undefined : (read, row) => this.recordsIn(read, row, shape),
      volatile: this.config.volatile,
    };
  }
}

function addressOf({ steps }: Route, verb: Route['verb']): string {
  return [verb, ...steps.map(({ segment }) => segment)].join('/');
}

/** In the order of the path, and spelt alike however the code gave them. */
function keysIn(route: Route, call: BoundCall): JsonObject {
  const keys = conformAll(call.keys, keysOf(route), true);
  return Object.fromEntries(
    keysOf(route)
      .keys()
      .map((name) => [name, keys[name] ?? null]),
  );
}

/** An update leaves what it does not name, also within a complex property. */
function merged(before: Json | undefined, changes: Json): Json {
  if (!isJsonObject(before) || !isJsonObject(changes)) return changes;
  const changed = Object.entries(changes).map(([name, value]) => [
    name,
    merged(before[name], value),
  ]);
  return { ...before, ...(Object.fromEntries(changed) as JsonObject) };
}
