import type { DeclaredOperationConfig, PagingConfig } from '@bx/config';
import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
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
import type { FetchPage } from '../paging/page-facts.js';
import { pagingParameters } from '../paging/paging-plan.js';
import type { Defined } from '../plugin/defined.connector.js';
import { at } from './declared-answer.js';
import { type DeclaredPaging, mayBeSize, planDeclared, takePosition } from './declared-paging.js';
import { columnsOf, inputSchemaOf, withDefaults } from './declared-parameters.js';
import { readDeclared } from './declared-read.js';
import { DeclaredRequest } from './declared-request.js';
import type { DeclaredSystem } from './declared-system.js';
import { SESSION } from './session.js';
import { placeholderIn } from './template.js';

const FIELD_NAME = /^[\p{L}\p{N}_.]+$/u;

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
  private readonly paging: DeclaredPaging;

  constructor(
    readonly own: string,
    readonly config: DeclaredOperationConfig,
    private readonly context: Declaring,
  ) {
    const { effect, summary, description, parameters } = config;
    const { system } = context;
    const asWritten = new DeclaredRequest(system.baseUrl, config);
    this.paging = planDeclared(config, asWritten.templates, context.paging);
    const plan = planOf({ paging: this.paging.plan });
    const paged = pagingParameters(plan);
    this.request = new DeclaredRequest(system.baseUrl, config, [...parameters.keys()], paged);

    const { method, path, inPath, templates } = this.request;
    const isForCode = (name: string): boolean =>
      !paged.includes(name) && !(name === SESSION && system.hasToken);
    if (!inPath.every(isForCode)) throw new Error('paging and the session cannot go in its path');
    const input = inputSchemaOf(config, [...templates.placed.keys()].filter(isForCode));
    const fields = columnsOf(config, {})?.map((name) => [name, {}] as const);
    const described = describeJsonSchemas(
      input,
      fields && { properties: Object.fromEntries(fields) },
    );
    this.arguments = new ToolArguments(input, described.parameters);
    this.operation = {
      name: `${system.name}.${own}`,
      effect,
      summary: summary ?? own.replaceAll('_', ' '),
      ...(description && { description }),
      parameters: this.arguments.parameters,
      returns: { ...described.returns, list: effect === 'read' && !!(plan ?? config.columns) },
      // A path that every operation shares says nothing about the records of this one.
      ...(inPath.length > 0 && { path }),
    };
    context.endpoints.push({ method, path });
  }

  prepare(bound: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const { config, request, operation, route, context } = this;
    const values = withDefaults(config, bound);
    const inPath = new Map(request.inPath.map((name) => [name, joined(values[name] ?? '')]));
    const path = fillPath(route, request.path, inPath);
    if (inPath.size > 0) checkStaysOnRoute(route, path, context.endpoints);

    const build = (more: JsonObject): HttpRequest => ({
      ...request.build({ ...values, ...more }, path),
      effect: operation.effect,
    });
    if (operation.effect === 'read') return this.prepareRead(bound, values, build);
    return async (invocation) => {
      const { name: connector } = context.system;
      // The result may itself say `success: false`, so it is what is judged as a write's reply.
      const send = async (): Promise<HttpResponse> => {
        const response = await context.system.send(build, config, invocation);
        return { ...response, body: at(response.body, config.result) ?? null };
      };
      return writeRoute(route, build({}), { connector, body: values, send });
    };
  }

  placed(given: JsonObject): JsonObject {
    return this.request.placed(withDefaults(this.config, given));
  }

  /** An argument sets the field that it stands under in the request, or all those of the object that it is. */
  fieldsSetBy(given: JsonObject, before: JsonObject): JsonObject {
    const values = withDefaults(this.config, given);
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

  private prepareRead(
    bound: JsonObject,
    values: JsonObject,
    build: (more: JsonObject) => HttpRequest,
  ): (invocation: Invocation) => Promise<Reply> {
    const { config, paging, context, request } = this;
    const [columns, argument] = [columnsOf(config, values), placeholderIn(config.columns)];
    // An expression or an alias would put one field's values under another's name.
    if (argument && columns?.some((name) => !FIELD_NAME.test(name))) {
      throw refuseArguments(this.operation, `${argument} must have only the names of fields.`);
    }
    const { rest: url } = takePosition(build({}).url, paging);

    const unchosen = Object.keys(values).filter((name) => (bound[name] ?? null) === null);
    const sizes = [...paging.sizes, ...unchosen.map((name) => Number(values[name]))].filter(
      mayBeSize,
    );

    return (invocation) => {
      const fetchPage: FetchPage<HttpResponse> = (page, more) => {
        const position = takePosition(page, paging);
        const link = position.rest.href === url.href ? {} : { url: page };
        const pageRequest = (session: JsonObject): HttpRequest => {
          const built = build({ ...position.values, ...session });
          return { ...built, ...link, headers: { ...more, ...built.headers } };
        };
        return context.system.send(pageRequest, config, invocation);
      };
      const { first } = invocation;
      return readDeclared({
        ...paging,
        sizes,
        path: request.path,
        url,
        first,
        given: bound,
        fetchPage,
        result: config.result,
        columns,
      });
    };
  }

  /** As much of a route as the filling of paths and the judging of writes need. */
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
    };
  }
}
