import type { OpenApiConnectorConfig } from '@bx/config';
import type { Upstream } from '../http/upstream.js';
import { messageOf } from '@bx/errors';
import { isCursorField } from '../paging/envelope.js';
import { type PagingPlan, planPaging } from '../paging/paging-plan.js';
import { describeRoute, responseSchemaOf } from './describe-route.js';
import type { OpenApiDocument, OperationObject, Parameter, Schema } from './document.js';
import { importArguments } from './import-arguments.js';
import { type Endpoint, nameEndpoints } from './operation-names.js';
import type { Route } from './route.js';
import { flatten, hasType } from './schema-shapes.js';

const METHODS = ['get', 'put', 'post', 'delete', 'patch'];

interface Declared extends Endpoint {
  spec: OperationObject;
  shared: Parameter[];
}

export function importRoutes(
  connector: string,
  document: OpenApiDocument,
  config: OpenApiConnectorConfig,
  upstream: Upstream,
): { routes: Route[]; skipped: string[] } {
  const routes: Route[] = [];
  const skipped: string[] = [];

  for (const { name, method, path, spec, shared } of nameEndpoints(declaredEndpoints(document))) {
    try {
      const parameters = mergeParameters(document, shared, spec.parameters ?? []);
      const paging =
        method === 'GET' ? pagingOf(document, { path, spec, parameters }, config) : undefined;
      const request = importArguments(
        document,
        { path, spec, parameters, paging },
        config,
        upstream,
      );
      const route = { method, path, paging, ...request };
      routes.push({
        ...route,
        operation: describeRoute(document, `${connector}.${name}`, spec, route),
      });
    } catch (error) {
      skipped.push(`${connector}.${name} (${method} ${path}): ${messageOf(error)}`);
    }
  }
  return { routes, skipped };
}

function declaredEndpoints(document: OpenApiDocument): Declared[] {
  return Object.entries(document.root.paths)
    .filter(([path, item]) => path.startsWith('/') && item)
    .flatMap(([path, reference]) => {
      const item = document.resolve(reference);
      return METHODS.flatMap((method) => {
        const spec = item[method];
        if (!spec) return [];
        const { operationId } = spec;
        return {
          method: method.toUpperCase(),
          path,
          operationId,
          spec,
          shared: item.parameters ?? [],
        };
      });
    });
}

/** An operation's own parameter replaces its path's parameter of the same name. */
function mergeParameters(document: OpenApiDocument, ...lists: Parameter[][]): Parameter[] {
  const resolved = lists.flat().map((parameter) => document.resolve(parameter));
  return [...new Map(resolved.map((one) => [`${one.in} ${one.name}`, one])).values()];
}

function pagingOf(
  document: OpenApiDocument,
  { path, spec, parameters }: { path: string; spec: OperationObject; parameters: Parameter[] },
  config: OpenApiConnectorConfig,
): PagingPlan | undefined {
  const query = parameters
    .filter((parameter) => parameter.in === 'query')
    .map(({ name, schema }) => ({
      name,
      schema: flatten(document, schema),
      takesNumbers: takesNumbers(document, schema),
    }));
  const responseKeys = Object.keys(responseSchemaOf(document, spec).properties ?? {});
  const plan = planPaging(path, query, responseKeys, config.paging);
  return plan && { ...plan, declaresNext: responseKeys.some(isCursorField) };
}

function takesNumbers(document: OpenApiDocument, schema: Schema | undefined): boolean {
  const flat = flatten(document, schema);
  const choices = (flat.anyOf ?? flat.oneOf)?.map((one) => flatten(document, one)) ?? [flat];
  return choices.some(
    (one) => !one.enum && (!one.type || hasType(one, 'integer') || hasType(one, 'number')),
  );
}
