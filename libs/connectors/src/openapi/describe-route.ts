import type { Operation } from '@bx/catalog';
import { chooseRowsKey, isEnvelope } from '../paging/envelope.js';
import {
  jsonSchemaOf,
  type OpenApiDocument,
  type OperationObject,
  type Schema,
} from './document.js';
import type { Route } from './route.js';
import { flatten, hasType, typeName } from './schema-shapes.js';

const MAX_TEXT_CHARS = 300;

/** The catalog's view of a route: what code passes, and what it gets back. */
export function describeRoute(
  document: OpenApiDocument,
  name: string,
  spec: OperationObject,
  route: Omit<Route, 'operation'>,
): Operation {
  const parameters: Operation['parameters'] = route.arguments
    .filter((argument) => route.arguments.find((one) => one.name === argument.name) === argument)
    .map((argument) => ({
      name: argument.name,
      type: typeName(document, argument.schema),
      required: argument.required,
      description: argument.description && brief(argument.description),
    }));
  const { body } = route;
  if (body && (body.isArray || body.isFreeForm)) {
    parameters.push({
      name: 'body',
      type: typeName(document, body.schema),
      required: body.required,
    });
  }

  const response = responseSchemaOf(document, spec);
  const rows = rowsSchemaOf(document, response, route);
  const record = rows ? flatten(document, rows.items) : response;
  const fields = Object.entries(record.properties ?? {}).map(([field, schema]) => ({
    name: field,
    type: typeName(document, schema),
  }));

  return {
    name,
    summary: brief(spec.summary || spec.description || `${route.method} ${route.path}`),
    effect: route.method === 'GET' ? 'read' : 'write',
    parameters: parameters.sort((a, b) => Number(b.required) - Number(a.required)),
    returns: { list: !!rows || !!route.paging, fields },
  };
}

export function responseSchemaOf(document: OpenApiDocument, spec: OperationObject): Schema {
  const [, success] = Object.entries(spec.responses ?? {}).find(([code]) => /^2/.test(code)) ?? [];
  return flatten(document, jsonSchemaOf(success && document.resolve(success)));
}

function rowsSchemaOf(
  document: OpenApiDocument,
  response: Schema,
  { method, path, paging }: Pick<Route, 'method' | 'path' | 'paging'>,
): Schema | undefined {
  if (hasType(response, 'array')) return response;
  const field = (schema: Schema, key: string): Schema =>
    flatten(document, schema.properties?.[key]);
  const configured = paging?.rows?.split('.').reduce(field, response);
  if (configured && hasType(configured, 'array')) return configured;

  const keys = Object.keys(response.properties ?? {});
  const rowsKey = chooseRowsKey(keys.filter((key) => hasType(field(response, key), 'array')));
  const isList = rowsKey && method === 'GET' && (paging || isEnvelope(path, keys, rowsKey));
  return isList ? field(response, rowsKey) : undefined;
}

function brief(text: string): string {
  const line = String(text).replace(/\s+/g, ' ').trim();
  return line.length > MAX_TEXT_CHARS ? `${line.slice(0, MAX_TEXT_CHARS).toWellFormed()}…` : line;
}
