import type { OpenApiConnectorConfig, RelatedRead } from '@bx/config';
import { splitName } from '@bx/catalog';
import { BxError, messageOf } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject } from '@bx/json';
import { compileExpression } from '@bx/policy';
import type { Lookup, RelatedCall, WriteFacts } from '../connector.js';
import { bindArguments, type BoundArguments } from './bind-arguments.js';
import type { OpenApiDocument } from './document.js';
import { argumentName } from './operation-names.js';
import type { Route } from './route.js';

type Values = { args: JsonObject; callId: string };

/** The reads that show a write's record, or prove that it happened. */
export class RelatedReads {
  private readonly records = new Map<Route, (values: Values) => RelatedCall>();
  private readonly lookups = new Map<Route, (values: Values) => Lookup>();

  constructor(
    private readonly document: OpenApiDocument,
    private readonly routes: Route[],
    settings: OpenApiConnectorConfig['operations'],
  ) {
    for (const route of routes) {
      const name = route.importedName;
      const { record, lookup } = settings.get(name) ?? {};
      if (!record && !lookup) continue;
      try {
        if (route.operation.effect !== 'write') throw new Error(`there is no write named ${name}`);
        if (record) this.records.set(route, this.compile(record));
        if (lookup) this.lookups.set(route, this.compileLookup(lookup));
      } catch (cause) {
        throw new BxError('invalid_config', `operations.${name}: ${messageOf(cause)}`, { cause });
      }
    }
  }

  inspect(route: Route, args: JsonObject): WriteFacts {
    const bound = bindArguments(this.document, route, args);
    const { parameters, body = null } = bound;
    const inPath = [...parameters].filter(([{ location }]) => location === 'path');
    const pathArgs = Object.fromEntries(inPath.map(([{ name }, value]) => [name, value]));
    const sibling = this.routes.find(
      ({ path, method, operation }) =>
        path === route.path &&
        method === 'GET' &&
        operation.effect === 'read' &&
        !operation.returns.list,
    );
    const inferred =
      sibling && !sibling.returnsFile && route.method !== 'POST'
        ? { operation: sibling.operation, args: pathArgs }
        : undefined;

    const fields = fieldsOf(route, bound);
    return {
      fields,
      path: route.path.replace(/\{([^}]+)\}/g, (_match, name: string) =>
        JSON.stringify(inPath.find(([{ wireName }]) => wireName === name)?.[1]),
      ),
      record: this.records.get(route)?.({ args: fields, callId: '' }) ?? inferred,
      applyTo: (before) => {
        if (route.method === 'DELETE') return null;
        const merges = route.method !== 'PUT' && isJsonObject(before) && isJsonObject(body);
        return merges ? { ...before, ...body } : body;
      },
    };
  }

  lookupFor(route: Route, { args, callId }: Values): Lookup | undefined {
    const fields = fieldsOf(route, bindArguments(this.document, route, args));
    return this.lookups.get(route)?.({ args: fields, callId });
  }

  private compile(read: RelatedRead): (values: Values) => RelatedCall {
    const { operation } = this.readNamed(read.operation);
    const expressions = Object.entries(read.arguments).map(
      ([name, source]) => [name, compileExpression(source, ['args', 'callId'])] as const,
    );
    // An argument that cannot be worked out is left out, and the read then says what it lacks.
    return (values) => ({
      operation,
      args: Object.fromEntries(
        expressions.map(([name, evaluate]) => [name, orNull(() => evaluate(values))]),
      ),
    });
  }

  private compileLookup(lookup: RelatedRead & { match: string }): (values: Values) => Lookup {
    const read = this.compile(lookup);
    const match = compileExpression(lookup.match, ['args', 'callId', 'row']);
    return (values) => ({
      ...read(values),
      matches: (row) => orNull(() => match({ ...values, row })) === true,
    });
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

/** A body field wins over a parameter of its name, since it is what will be stored. */
function fieldsOf(route: Route, { parameters, body = null }: BoundArguments): JsonObject {
  const inBody = Object.entries(isJsonObject(body) ? body : {});
  return Object.fromEntries<Json>([
    ['body', body],
    ...[...parameters].map(([{ name }, value]) => [name, value] as const),
    ...inBody.map(([name, value]) => [argumentName(name), value] as const),
    // A declared field cannot be hidden behind another spelling that has the same keyword.
    ...inBody
      .filter(([name]) => route.arguments.some(({ wireName }) => wireName === name))
      .map(([name, value]) => [argumentName(name), value] as const),
  ]);
}

function orNull(evaluate: () => Json): Json {
  try {
    return evaluate();
  } catch {
    return null;
  }
}
