import { applyOverrides, isHidden } from '@bx/catalog';
import type { OpenApiConnectorConfig } from '@bx/config';
import { BxError, didYouMean, messageOf } from '@bx/contract';
import type { Upstream } from '../http/upstream.js';
import { pagingParameters } from '../paging/paging-plan.js';
import { describeRoute } from './describe-route.js';
import type { OpenApiDocument, OperationObject, Parameter } from './document.js';
import { odataKeysOf } from './generated-keys.js';
import { importArguments } from './import-arguments.js';
import { importBody } from './import-body.js';
import { candidatesIn, importPaging } from './import-paging.js';
import { findDeclaredRows, importResponse } from './import-response.js';
import { type Endpoint, nameEndpoints } from './operation-names.js';
import { hostFieldsOf, type Route } from './route.js';
import { withoutReplaced } from './swagger.js';

const METHODS = ['get', 'put', 'post', 'delete', 'patch'];
const UNSENT_METHODS = ['head', 'options', 'trace'];
const LOCATIONS = ['path', 'query', 'header', 'cookie'];

interface Declared extends Endpoint {
  spec: OperationObject;
  shared: Parameter[];
}

export interface Source {
  connector: string;
  document: OpenApiDocument;
  config: OpenApiConnectorConfig;
  upstream: Pick<Upstream, 'hostSets'>;
}

export interface Imported {
  routes: Route[];
  skipped: string[];
  /** All that the document declares, hidden and skipped ones too. */
  endpoints: Endpoint[];
}

export function importRoutes(source: Source): Imported {
  const { connector, document, config } = source;
  const routes: Route[] = [];
  const skipped: string[] = [];
  const endpoints = declaredEndpoints(document, (what, reason) =>
    skipped.push(`${connector} (${what}): ${reason}`),
  );

  const keys = odataKeysOf(document);
  const named = nameEndpoints(endpoints);
  const byName = Map.groupBy(named, ({ name }) => name);
  for (const endpoint of named) {
    const { name, method, path } = endpoint;
    try {
      const rival = byName.get(name)?.find((other) => other !== endpoint);
      if (rival) throw new Error(`${rival.method} ${rival.path} would have the same name`);
      if (endpoint.spec.fault) throw new Error(endpoint.spec.fault);
      routes.push(importRoute(source, endpoint, keys));
    } catch (error) {
      if (isHidden(name, config)) continue;
      skipped.push(`${connector}.${name} (${method} ${path}): ${reasonOf(error)}`);
    }
  }

  checkFixed('fixed', config.fixed.keys(), routes);
  for (const route of routes) {
    const own = config.operations.get(route.importedName)?.fixed.keys() ?? [];
    checkFixed(`operations.${route.importedName}.fixed`, own, [route]);
  }
  const shown = applyOverrides(connector, routes, config, [...byName.keys()]);
  return { routes: shown, skipped, endpoints };
}

function reasonOf(error: unknown): string {
  return error instanceof TypeError ? `it is malformed: ${error.message}` : messageOf(error);
}

function declaredEndpoints(
  document: OpenApiDocument,
  skip: (what: string, reason: string) => void,
): Declared[] {
  return Object.entries(document.root.paths ?? {}).flatMap(([path, reference]) => {
    if (path.startsWith('x-') || !reference) return [];
    try {
      if (!path.startsWith('/')) throw new Error('a path must start with /');
      const item = document.resolve(reference);
      for (const method of UNSENT_METHODS.filter((one) => item[one])) {
        skip(`${method.toUpperCase()} ${path}`, 'this method returns no data');
      }
      return METHODS.flatMap((key) => {
        const [spec, method, shared = []] = [item[key], key.toUpperCase(), item.parameters];
        return spec ? { method, path, operationId: spec.operationId, spec, shared } : [];
      });
    } catch (error) {
      skip(path, reasonOf(error));
      return [];
    }
  });
}

function importRoute(source: Source, endpoint: Declared & { name: string }, keys: string[]): Route {
  const { connector, document, config, upstream } = source;
  const { name, method, path, spec } = endpoint;
  const settings = config.operations.get(name);
  const effect = settings?.effect ?? (method === 'GET' ? 'read' : 'write');

  const parameters = parametersOf(document, endpoint);
  const { body, fields } = importBody(document, spec, method === 'POST' ? keys : []);
  const response = importResponse(document, spec);
  const own = settings?.paging ?? undefined;
  const rows = findDeclaredRows(document, { path, ...response }, (own ?? config.paging)?.rows);
  const isPageable = effect === 'read' && settings?.paging !== null;
  const read = { path, parameters, fields: body?.kind === 'json' ? fields : [], response, rows };
  const { plan, ...limits } = isPageable
    ? importPaging(document, read, { own, shared: config.paging })
    : {};

  const isSetByHost = ({ name, in: location }: Parameter): boolean => {
    if (location === 'body') return hostFieldsOf({ ...limits, paging: plan }).includes(name);
    if (pagingParameters(plan).includes(name)) return true;
    if (location === 'query') return upstream.hostSets(location, name);
    const isKey = name.toLowerCase() === config.idempotencyHeader?.toLowerCase();
    return isKey || upstream.hostSets('header', name);
  };
  const holdsPosition = (parameter: Parameter): boolean =>
    candidatesIn(document, parameter).some(({ name }) => name === plan?.position);
  const forCode = parameters.map((one) => (holdsPosition(one) ? { ...one, required: false } : one));
  const fixed = new Map([...config.fixed, ...(settings?.fixed ?? [])]);

  const route: Omit<Route, 'operation'> = {
    importedName: name,
    method,
    path,
    ...importArguments(document, { path, parameters: forCode, fields }, { isSetByHost, fixed }),
    queryNames: parameters.filter((one) => one.in === 'query').map((one) => one.name),
    ...limits,
    body,
    reply: response,
    returnsFile: response.kind === 'file',
    paging: plan ?? (isPageable && !rows?.isWrappedRecord ? undefined : 'none'),
  };
  const declaration = { name: `${connector}.${name}`, effect, spec, response, rows };
  return { ...route, operation: describeRoute(document, route, declaration) };
}

function parametersOf(document: OpenApiDocument, { shared, spec }: Declared): Parameter[] {
  const parameters = [...shared, ...(spec.parameters ?? [])].map((one) => document.resolve(one));
  for (const { name, in: location } of parameters) {
    if (typeof name !== 'string') throw new Error('a parameter has no name');
    if (!LOCATIONS.includes(location)) throw new Error(`the parameter ${name} is in "${location}"`);
  }
  return withoutReplaced(parameters);
}

/** A mistyped name would leave to the code what the operator meant to decide. */
function checkFixed(key: string, names: Iterable<string>, routes: Route[]): void {
  for (const name of names) {
    const used = routes.flatMap(({ fixed }) => [...fixed.keys()]);
    if (used.some((argument) => argument.name === name || argument.wireName === name)) continue;
    const open = routes
      .flatMap((route) => route.arguments)
      .filter((one) => one.location !== 'body');
    const advice = didYouMean(name, new Set(open.map((argument) => argument.name)));
    throw new BxError('invalid_config', `${key}: there is no parameter ${name}.${advice}`);
  }
}
