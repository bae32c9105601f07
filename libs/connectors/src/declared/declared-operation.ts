import type { DeclaredOperationConfig, PagingConfig } from '@bx/config';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Invocation, Operation, Reply } from '@bx/plugin';
import type { HttpRequest, HttpResponse } from '../http/upstream.js';
import { refuseArguments } from '../keyword-arguments.js';
import { ToolArguments } from '../mcp/tool-arguments.js';
import { OpenApiDocument } from '../openapi/document.js';
import { checkStaysOnRoute, fillPath } from '../openapi/fill-path.js';
import { joined } from '../openapi/form-pairs.js';
import { describeJsonSchemas } from '../openapi/json-schema-operation.js';
import type { Endpoint } from '../openapi/operation-names.js';
import { planOf, type Route } from '../openapi/route.js';
import { flatten } from '../openapi/schema-shapes.js';
import { writeRoute } from '../openapi/write-route.js';
import { pagingParameters } from '../paging/paging-plan.js';
import type { Defined } from '../plugin/defined.connector.js';
import { withOrdinaryNumbers } from '../plugin/plugin-values.js';
import { at } from './declared-answer.js';
import { planDeclared, takePosition } from './declared-paging.js';
import { readDeclared } from './declared-read.js';
import { DeclaredRequest } from './declared-request.js';
import type { DeclaredSystem } from './declared-system.js';
import { SESSION } from './session.js';
import { placeholderIn } from './template.js';

/** Below this, a number in a request is more likely a flag or an id than a page size. */
const SMALLEST_LIKELY_SIZE = 5;

type InputSchema = ConstructorParameters<typeof ToolArguments>[0];

export interface Declaring {
  system: DeclaredSystem;
  paging: PagingConfig | undefined;
  /** Of all the connector's operations, once they are declared. */
  endpoints: Endpoint[];
}

/** One entry of `http`: its place in the catalog, its arguments and its call. */
export class DeclaredOperation implements Defined {
  operation: Operation;
  record: Defined['record'];
  readonly arguments: ToolArguments;
  readonly request: DeclaredRequest;
  private readonly paging: Route['paging'];

  constructor(
    readonly own: string,
    readonly config: DeclaredOperationConfig,
    private readonly context: Declaring,
  ) {
    const { effect, summary, description, parameters } = config;
    const { system } = context;
    if (effect === 'write' && config.paging) throw new Error('only a read has paging');
    const { templates } = new DeclaredRequest(system.baseUrl, config, {
      effect,
      names: [],
      paging: [],
    });
    this.paging = effect === 'read' ? planDeclared(config, templates, context.paging) : 'none';
    const paging = pagingParameters(planOf({ paging: this.paging }));
    this.request = new DeclaredRequest(system.baseUrl, config, {
      effect,
      names: [...parameters.keys()],
      paging,
    });

    const { method, path, inPath } = this.request;
    const isForCode = (name: string): boolean =>
      !paging.includes(name) && !(name === SESSION && system.hasToken);
    if (!inPath.every(isForCode))
      throw new Error('paging and the session can go in its query, but not in its path');
    const input = this.inputOf([...this.request.templates.placed.keys()].filter(isForCode));
    const columns = placeholderIn(config.columns) ? undefined : this.columnsFor({});
    const row = { properties: Object.fromEntries(columns?.map((name) => [name, {}]) ?? []) };
    const described = describeJsonSchemas(input, columns ? row : {});
    this.arguments = new ToolArguments(input, described.parameters);
    this.operation = {
      name: `${system.name}.${own}`,
      effect,
      summary: summary ?? own.replaceAll('_', ' '),
      ...(description && { description }),
      parameters: this.arguments.parameters,
      returns: {
        ...described.returns,
        list: effect === 'read' && (!!planOf({ paging: this.paging }) || !!config.columns),
      },
      // A path that every operation shares says nothing about the records of this one.
      ...(inPath.length > 0 && { path }),
    };
    context.endpoints.push({ method, path });
  }

  prepare(bound: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const { config, request, operation, context } = this;
    const values = { ...this.defaults, ...withOrdinaryNumbers(this.withoutNones(bound)) };
    const route = this.route;
    const inPath = new Map(request.inPath.map((name) => [name, joined(values[name] ?? '')]));
    const path = fillPath(route, request.path, inPath);
    if (inPath.size > 0) checkStaysOnRoute(route, path, context.endpoints);
    const columns = this.columnsFor(values);
    const outgoing = request.build(values, path);

    return async (invocation) => {
      const send = ({ url }: HttpRequest): Promise<HttpResponse> => {
        const position = takePosition(url, planOf(route));
        const isLink = position.rest.href !== takePosition(outgoing.url, planOf(route)).rest.href;
        const build = (session: JsonObject): HttpRequest => ({
          ...request.build({ ...values, ...position.values, ...session }, path),
          ...(isLink && { url }),
          effect: operation.effect,
        });
        return context.system.send(build, { ...config, effect: operation.effect }, invocation);
      };
      const { result } = config;
      if (operation.effect === 'read') {
        return readDeclared(route, outgoing, {
          send,
          first: invocation.first,
          result,
          columns,
          sizes: this.sizes(bound),
        });
      }
      const reply = await writeRoute(route, outgoing, {
        connector: context.system.name,
        body: values,
        send,
      });
      return reply.kind === 'value' ? { ...reply, value: at(reply.value, result) ?? null } : reply;
    };
  }

  /** An argument sets the field that it stands under in the request, or all those of the object that it is. */
  fieldsSetBy(given: JsonObject, before: JsonObject): JsonObject {
    const values = { ...this.defaults, ...this.withoutNones(given) };
    const fields = Object.entries(values).flatMap(([name, value]): [string, Json][] => {
      const key = this.request.templates.placed.get(name);
      const known = [key, name].find((one) => one && Object.hasOwn(before, one));
      const isWhole = Object.keys(before).length > 0 || Object.keys(values).length === 1;
      return !known && isWhole && isJsonObject(value)
        ? Object.entries(value)
        : [[known ?? name, value]];
    });
    return Object.fromEntries(fields);
  }

  private inputOf(names: string[]): InputSchema {
    const { parameters } = this.config;
    const properties = names.map((name) => {
      const { type, enum: choices, description } = parameters.get(name) ?? {};
      return [name, { type, enum: choices, description }] as const;
    });
    const required = names.filter((name) => {
      const { optional, default: fallback } = parameters.get(name) ?? {};
      return !optional && fallback === undefined;
    });
    return { type: 'object', properties: Object.fromEntries(properties), required } as InputSchema;
  }

  private get defaults(): JsonObject {
    const all = [...this.config.parameters].map(([name, parameter]) => [name, parameter.default]);
    return Object.fromEntries(all.filter(([, value]) => value !== undefined)) as JsonObject;
  }

  /** The signature shows `= None` for all that is optional. Only a write may mean by it to clear a field. */
  private withoutNones(args: JsonObject): JsonObject {
    const isLeftOut = (name: string): boolean => {
      const { optional, default: fallback } = this.config.parameters.get(name) ?? {};
      return fallback !== undefined || (!!optional && this.operation.effect === 'read');
    };
    return Object.fromEntries(
      Object.entries(args).filter(([name, value]) => value !== null || !isLeftOut(name)),
    );
  }

  /** A size that code chose is no surprise to it. */
  private sizes(bound: JsonObject): number[] {
    const defaults = Object.entries(this.defaults).filter(
      ([name]) => (bound[name] ?? null) === null,
    );
    const numbers = [
      ...this.request.templates.numbers.map(({ value }) => value),
      ...defaults.map(([, value]) => Number(value)),
    ];
    return numbers.filter((size) => size >= SMALLEST_LIKELY_SIZE);
  }

  private columnsFor(values: JsonObject): string[] | undefined {
    const argument = placeholderIn(this.config.columns);
    const given = argument ? (values[argument] ?? '') : this.config.columns;
    if (given === undefined) return undefined;
    const names = (Array.isArray(given) ? given.map(scalarText) : scalarText(given).split(',')).map(
      (name) => name.trim(),
    );
    // An expression or an alias would put one field's values under another's name.
    if (argument && !names.every((name) => /^[\p{L}\p{N}_.]+$/u.test(name))) {
      throw refuseArguments(this.operation, `${argument} must have only the names of fields.`);
    }
    return names;
  }

  /** As much of a route as paths, paging and the judging of writes need. */
  private get route(): Route {
    const shape = flatten(new OpenApiDocument({}), {});
    return {
      operation: this.operation,
      importedName: this.own,
      method: this.request.method,
      path: this.request.path,
      arguments: [],
      fixed: new Map(),
      queryNames: [],
      reply: { kind: 'json', accept: 'application/json', shape },
      returnsFile: false,
      paging: this.paging,
    };
  }
}
