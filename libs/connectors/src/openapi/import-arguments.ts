import type { OpenApiConnectorConfig } from '@bx/config';
import type { Upstream } from '../http/upstream.js';
import type { PagingPlan } from '../paging/paging-plan.js';
import {
  jsonSchemaOf,
  type OpenApiDocument,
  type OperationObject,
  type Parameter,
  type Schema,
} from './document.js';
import { argumentName } from './operation-names.js';
import type { Argument, Route } from './route.js';
import { flatten, hasType } from './schema-shapes.js';

const HOST_HEADERS =
  /^(authorization|cookie|host|accept.*|content-.*|connection|transfer-encoding|x-forwarded-.*|x-.*method.*)$/;

interface Declaration {
  path: string;
  spec: OperationObject;
  parameters: Parameter[];
  paging?: PagingPlan;
}

/** Path, query, header and body fields as one list of keyword arguments. */
export function importArguments(
  document: OpenApiDocument,
  { path, spec, parameters, paging }: Declaration,
  config: OpenApiConnectorConfig,
  upstream: Upstream,
): Pick<Route, 'arguments' | 'body'> {
  const ownHeaders = [config.idempotencyHeader?.toLowerCase()];
  const isForCode = ({ name, in: location }: Parameter): boolean => {
    if ((location === 'query' || location === 'header') && upstream.hostSets(location, name))
      return false;
    if (location === 'query') return name !== paging?.position && name !== paging?.limit;
    if (location !== 'header') return location === 'path';
    return !HOST_HEADERS.test(name.toLowerCase()) && !ownHeaders.includes(name.toLowerCase());
  };
  const undeclared = [...path.matchAll(/\{([^}]+)\}/g)]
    .map(([, name = '']): Parameter => ({ name, in: 'path' }))
    .filter(({ name }) => !parameters.some((one) => one.in === 'path' && one.name === name));
  const own = [...undeclared, ...parameters.filter(isForCode)];

  const { body, fields } = importBody(document, spec);
  const taken = new Set<string>();
  const all = [...own, ...fields].map((parameter) => {
    const argument = toArgument(document, parameter);
    if (argument.location === 'body') return argument;
    if (taken.has(argument.name)) argument.name += `_${argument.location}`;
    taken.add(argument.name);
    return argument;
  });
  return { arguments: all, body };
}

function importBody(
  document: OpenApiDocument,
  spec: OperationObject,
): { body?: Route['body']; fields: Parameter[] } {
  if (!spec.requestBody) return { fields: [] };
  const requestBody = document.resolve(spec.requestBody);
  const schema = jsonSchemaOf(requestBody);
  if (!schema) throw new Error('its body is not JSON');

  const flat = flatten(document, schema);
  const writable = Object.entries(flat.properties ?? {}).filter(
    ([, field]) => !flatten(document, field).readOnly,
  );
  const required = writable.map(([name]) => name).filter((name) => flat.required?.includes(name));
  const isArray = hasType(flat, 'array');
  return {
    body: {
      // A required field that is read-only is required only in responses.
      schema: { ...flat, required },
      required: requestBody.required ?? false,
      isArray,
      isFreeForm: !isArray && writable.length === 0,
    },
    fields: writable.map(([name, field]) => ({
      name,
      in: 'body',
      required: required.includes(name),
      schema: field,
    })),
  };
}

function toArgument(document: OpenApiDocument, parameter: Parameter): Argument {
  const flat = flatten(document, parameter.schema);
  return {
    name: argumentName(parameter.name),
    wireName: parameter.name,
    location: parameter.in as Argument['location'],
    required: parameter.in === 'path' || (parameter.required ?? false),
    description: parameter.description ?? flat.description,
    explode: parameter.explode ?? true,
    schema: parameter.schema ?? {},
    isInteger: hasType(flat, 'integer'),
    isNullable: isNullable(document, flat),
  };
}

function isNullable(document: OpenApiDocument, flat: Schema): boolean {
  // Dropping a None that was meant to clear a field would be silent, so the API's word counts.
  if ('nullable' in flat && flat.nullable) return true;
  const choices = (flat.anyOf ?? flat.oneOf)?.map((one) => flatten(document, one)) ?? [flat];
  return choices.some((one) =>
    one.type ? hasType(one, 'null') : (one.enum?.includes(null) ?? true),
  );
}
