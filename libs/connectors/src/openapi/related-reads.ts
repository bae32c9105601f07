import { splitName } from '@bx/catalog';
import type { OpenApiConnectorConfig, RelatedRead } from '@bx/config';
import { BxError, type Json, type JsonObject, messageOf } from '@bx/contract';
import type { Collection, Lookup, RecordRead, RelatedCall } from '@bx/plugin';
import { compileExpression } from '@bx/policy';
import type { BoundArguments } from './bind-arguments.js';
import { fieldsOf, PER_REQUEST_HEADER } from './inspect-write.js';
import type { Route } from './route.js';

type Values = { args: JsonObject; callId: string };

interface Related {
  read: Route;
  /** The keywords that it is called with. */
  names: string[];
  argsOf: (bound: BoundArguments, callId: string) => JsonObject;
}

/** `/orders/{id}`, or OData's `/Orders({id})`. */
const MEMBER = /^(.*)(?:\/\{([^}]+)\}|\('?\{([^}]+)\}'?\))\/?$/;

/** The reads that show a write's record, or prove that it happened. */
export class RelatedReads {
  private readonly records = new Map<Route, Related>();
  private readonly lookups = new Map<Route, (bound: BoundArguments, callId: string) => Lookup>();
  /** For a read of one record: the list that holds it, and the keyword that picks it from there. */
  private readonly lists = new Map<Route, { read: Route; key: string }>();
  /** For both kinds of read: the keywords that say which record or list is meant. */
  private readonly identifying = new Map<Route, Set<string>>();
  private readonly getAt: Map<string, Route>;
  /** By the path of a list: the read of one of its records. */
  private readonly memberOf = new Map<string, Collection['member']>();

  constructor(
    private readonly routes: Route[],
    private readonly config: Pick<OpenApiConnectorConfig, 'operations' | 'volatile'>,
  ) {
    const gets = routes.filter((one) => one.method === 'GET' && one.operation.effect === 'read');
    this.getAt = new Map(gets.map((route) => [route.path.replace(/\/$/, ''), route]));
    for (const read of gets) {
      const [, parent, ...keys] = MEMBER.exec(read.path) ?? [];
      const key = keywordOf(read, keys.find(Boolean) ?? '');
      if (parent) this.memberOf.set(parent, { operation: read.operation, key });
    }
    for (const route of routes) {
      try {
        this.relate(route);
      } catch (cause) {
        const message = `operations.${route.importedName}: ${messageOf(cause)}`;
        throw new BxError('invalid_config', message, { cause });
      }
    }
  }

  hasRecord(write: Route): boolean {
    return this.records.has(write);
  }

  recordOf(write: Route, bound: BoundArguments): RecordRead | undefined {
    const related = this.records.get(write);
    if (!related) return undefined;
    const { read } = related;
    const args = related.argsOf(bound, '');
    const list = this.lists.get(read);
    return {
      operation: read.operation,
      args,
      place: this.placeOf(read, args) ?? {},
      volatile: this.config.volatile,
      list: list && {
        operation: list.read.operation,
        place: this.placeOf(list.read, args) ?? {},
        key: list.key,
      },
    };
  }

  collectionOf(write: Route): Collection | undefined {
    if (write.method !== 'POST' || this.hasRecord(write)) return undefined;
    const path = write.path.replace(/\/$/, '');
    return { list: this.getAt.get(path)?.operation, member: this.memberOf.get(path) };
  }

  placeOf(read: Route, args: JsonObject): JsonObject | undefined {
    const names = this.identifying.get(read);
    if (!names) return undefined;
    const given = Object.entries(args).map(
      ([name, value]) => [keywordOf(read, name), value] as const,
    );
    return Object.fromEntries(given.filter(([name, value]) => names.has(name) && value !== null));
  }

  lookupFor(write: Route, bound: BoundArguments, callId: string): Lookup | undefined {
    return this.lookups.get(write)?.(bound, callId);
  }

  private relate(route: Route): void {
    const { record, lookup } = this.config.operations.get(route.importedName) ?? {};
    if (route.operation.effect !== 'write') {
      if (record || lookup) throw new Error(`there is no write named ${route.importedName}`);
      return;
    }
    if (lookup) this.lookups.set(route, this.compileLookup(route, lookup));
    const related = record ? this.compile(route, record) : record !== null && this.infer(route);
    if (!related) return;
    this.records.set(route, related);
    route.operation.record = related.read.operation.name;
    this.identify(related.read, related.names);

    const [, parent = '', ...keys] = MEMBER.exec(related.read.path) ?? [];
    const [read, key] = [this.getAt.get(parent), keys.find(Boolean)];
    if (!read || !key) return;
    const keyword = keywordOf(related.read, key);
    this.lists.set(related.read, { read, key: keyword });
    const shared = related.names.filter((name) => read.arguments.some((one) => one.name === name));
    this.identify(
      read,
      shared.filter((name) => name !== keyword),
    );
  }

  private identify(read: Route, names: string[]): void {
    this.identifying.set(read, new Set([...(this.identifying.get(read) ?? []), ...names]));
  }

  /** GET on the write's own path, with the parameters that the two share, such as a company. */
  private infer(write: Route): Related | undefined {
    const read = this.getAt.get(write.path.replace(/\/$/, ''));
    if (!read || read.operation.returns.list || read.returnsFile || write.method === 'POST') return;
    const shared = read.arguments.filter(
      ({ name, location, wireName }) =>
        location !== 'body' &&
        !(location === 'header' && PER_REQUEST_HEADER.test(wireName)) &&
        write.arguments.some((one) => one.name === name && one.location === location),
    );
    if (read.arguments.some((one) => one.required && !shared.includes(one))) return;
    const names = shared.map(({ name }) => name);
    const argsOf = ({ parameters }: BoundArguments): JsonObject =>
      Object.fromEntries(
        [...parameters].flatMap(([{ name }, value]) =>
          names.includes(name) ? [[name, value]] : [],
        ),
      );
    return { read, names, argsOf };
  }

  private compile(write: Route, related: RelatedRead): Related {
    const read = this.readNamed(related.operation);
    const expressions = Object.entries(related.arguments).map(
      ([name, source]) =>
        [keywordOf(read, name), compileExpression(source, ['args', 'callId'])] as const,
    );
    // An argument that cannot be worked out is left out, and the read then says what it lacks.
    const argsOf = (bound: BoundArguments, callId: string): JsonObject => {
      const values: Values = { args: fieldsOf(write, bound), callId };
      return Object.fromEntries(
        expressions.map(([name, evaluate]) => [name, orNull(() => evaluate(values))]),
      );
    };
    return { read, names: expressions.map(([name]) => name), argsOf };
  }

  private compileLookup(
    write: Route,
    lookup: RelatedRead & { match: string },
  ): (bound: BoundArguments, callId: string) => Lookup {
    const { read, argsOf } = this.compile(write, lookup);
    const match = compileExpression(lookup.match, ['args', 'callId', 'row']);
    return (bound, callId) => {
      const call: RelatedCall = { operation: read.operation, args: argsOf(bound, callId) };
      const args = fieldsOf(write, bound);
      return { ...call, matches: (row) => orNull(() => match({ args, callId, row })) === true };
    };
  }

  private readNamed(name: string): Route {
    const reads = this.routes.filter(({ operation }) => operation.effect === 'read');
    const route =
      reads.find(({ operation }) => splitName(operation)[1] === name) ??
      reads.find(({ importedName }) => importedName === name);
    if (!route) throw new Error(`there is no read named ${name}`);
    return route;
  }
}

/** Code and config may also name an argument as the system does. */
function keywordOf(route: Route, given: string): string {
  if (route.arguments.some(({ name }) => name === given)) return given;
  return route.arguments.find(({ wireName }) => wireName === given)?.name ?? given;
}

function orNull(evaluate: () => Json): Json {
  try {
    return evaluate();
  } catch {
    return null;
  }
}
