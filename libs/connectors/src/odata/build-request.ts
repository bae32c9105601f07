import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { type BoundCall, conformAll, membersOf } from './bind-call.js';
import { invalid, recordToBody, toBody, toLiteral } from './encode.js';
import {
  isNavigation,
  type Member,
  type Navigation,
  type Shape,
  type Version,
} from './metadata/model.js';
import type { Pairs } from './query/write-query.js';
import { keysOf, type Route } from './routes.js';

/** A request, relative to the service's root. */
export interface ODataRequest {
  method: string;
  path: string;
  query: Pairs;
  body?: Json;
}

/** All of a request but its query options. Throws for an argument that is not of its type. */
export function buildRequest(route: Route, call: BoundCall, version: Version): ODataRequest {
  const { verb, steps, shape, routine } = route;
  const keys = conformAll(call.keys, keysOf(route));
  const inputs = conformAll(call.inputs, membersOf(route));
  const segments = steps.map((step) => step.segment + predicateOf(step.keys, keys, version));
  const path = segments.join('/');
  if (!routine) {
    const methods = { create: 'POST', update: version === 2 ? 'MERGE' : 'PATCH', delete: 'DELETE' };
    const hasBody = shape && (verb === 'create' || verb === 'update');
    const body = hasBody
      ? recordToBody(linked(inputs, shape, route, version), shape, version)
      : undefined;
    return { method: methods[verb as 'create'] ?? 'GET', path, query: [], body };
  }

  const { method, segment, parameters } = routine;
  const valueOf = ({ name }: Member): Json => inputs[name] ?? null;
  const inUrl = (member: Member, value = valueOf(member)): string =>
    member.isList || member.shape
      ? JSON.stringify(toBody(value, member, version))
      : toLiteral(value, member, version);
  if (version === 2) {
    const query: Pairs = [
      ...[...keysOf(route)].map(([name, key]): Pairs[number] => [key.name, inUrl(key, keys[name])]),
      ...parameters
        .filter((one) => valueOf(one) !== null)
        .map((one): Pairs[number] => [one.name, inUrl(one)]),
    ];
    return { method, path: segment, query };
  }
  const called = [...segments, segment].join('/');
  if (method !== 'GET') {
    const given = parameters.filter(({ name }) => name in inputs);
    const body = Object.fromEntries(
      given.map((one) => [one.name, toBody(valueOf(one), one, version)]),
    );
    return { method, path: called, query: [], body };
  }
  // As aliases, values stay out of the path, where servers mistake their slashes for its own.
  const aliases = parameters.map(({ name }) => `${name}=@${name}`);
  const query = parameters.map((one): Pairs[number] => [`@${one.name}`, inUrl(one)]);
  return { method, path: `${called}(${aliases.join()})`, query };
}

function predicateOf(keys: Map<string, Member>, values: JsonObject, version: Version): string {
  const parts = [...keys].map(([name, key]) => {
    const literal = encodeURIComponent(toLiteral(values[name] ?? null, key, version));
    return keys.size > 1 ? `${key.name}=${literal}` : literal;
  });
  return parts.length > 0 ? `(${parts.join()})` : '';
}

/** Records that this one owns go along with it. Any other is only pointed at, and never changed. */
function linked(record: JsonObject, shape: Shape, route: Route, version: Version): JsonObject {
  const entries = Object.entries(record).flatMap(([name, value]): [string, Json][] => {
    const member = shape.members.get(name);
    if (!isNavigation(member)) return [[name, value]];
    const each = (change: (one: JsonObject) => Json): Json =>
      Array.isArray(value)
        ? value.map((one) => (isJsonObject(one) ? change(one) : one))
        : isJsonObject(value)
          ? change(value)
          : value;
    if (member.link.isOwned) {
      if (version === 2 && route.verb === 'update') {
        throw invalid(
          `OData v2 cannot change ${name} along with their record. Change each with its own operation.`,
        );
      }
      return [[name, each((one) => linked(one, member.shape, route, version))]];
    }
    const address = (one: JsonObject): string => addressOf(member, one, route, version);
    return version === 4
      ? [[`${name}@odata.bind`, each(address)]]
      : [[name, each((one) => ({ __metadata: { uri: address(one) } }))]];
  });
  return Object.fromEntries(entries);
}

function addressOf(
  { name, shape, link }: Navigation,
  record: JsonObject,
  route: Route,
  version: Version,
): string {
  if (link.foreignKeys.length > 0)
    throw invalid(`Leave ${name} out, and set ${link.foreignKeys.join(' and ')}.`);
  const names = shape.keys.map((key) => key.name);
  const isKey = Object.keys(record).sort().join() === names.toSorted().join();
  if (!isKey || !shape.home) {
    throw invalid(
      `${route.name} cannot change ${name}. It can only point at one that exists, by ${names.join(' and ')}.`,
    );
  }
  const keys = new Map(shape.keys.map((key) => [key.name, key]));
  return shape.home + predicateOf(keys, record, version);
}
