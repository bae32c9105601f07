import type { Operation, Parameter } from '@bx/plugin';
import type { OpenApiDocument, OperationObject, Schema } from './document.js';
import type { DeclaredResponse, DeclaredRows } from './import-response.js';
import { planOf, type Route } from './route.js';
import { describeResult, fieldsOf, withNumbersOf } from './schema-fields.js';
import { flattenOrAny, typeName } from './schema-shapes.js';

const MAX_TEXT_CHARS = 300;
const MAX_DESCRIPTION_CHARS = 600;
const RESULT_TYPES = { file: 'File', text: 'str', empty: 'None' };

interface Declaration extends Pick<Operation, 'name' | 'effect'> {
  spec: OperationObject;
  response: DeclaredResponse;
  rows: DeclaredRows | undefined;
}

/** The catalog's view of a route: what code passes, and what it gets back. */
export function describeRoute(
  document: OpenApiDocument,
  route: Omit<Route, 'operation'>,
  declaration: Declaration,
): Operation {
  const { name, effect, spec } = declaration;
  const summary = brief(spec.summary || spec.description || `${route.method} ${route.path}`);
  const description = brief(spec.description ?? '', MAX_DESCRIPTION_CHARS);
  return {
    name,
    summary: spec.deprecated ? `Deprecated. ${summary}` : summary,
    ...(description && description !== summary && { description }),
    effect,
    parameters: parametersOf(document, route),
    returns: returnsOf(document, route, declaration),
    path: route.path,
    ...(Array.isArray(spec.tags) && { tags: spec.tags.map(String) }),
  };
}

function parametersOf(document: OpenApiDocument, route: Omit<Route, 'operation'>): Parameter[] {
  const { body } = route;
  const typed = (schema: Schema): Pick<Parameter, 'type' | 'fields'> => {
    const shape = flattenOrAny(document, schema);
    const fields = fieldsOf(document, shape, 'request');
    const type = typeName(document, shape, body?.kind === 'multipart' ? 'File' : 'str');
    return { type, ...(fields.length > 0 && { fields }) };
  };

  const parameters = route.arguments
    .filter((argument) => route.arguments.find((one) => one.name === argument.name) === argument)
    .map(({ name, required, description, location, schema }): Parameter => ({
      name,
      required,
      ...typed(schema),
      ...(description && { description: brief(description) }),
      ...(location === 'body' && { inBody: true }),
    }));
  if (body && body.takes !== 'fields') {
    const whole = body.kind === 'raw' ? { type: 'File|str' } : typed(body.schema);
    parameters.push({ name: 'body', required: body.required, ...whole });
  }
  return parameters.sort((a, b) => Number(b.required) - Number(a.required));
}

function returnsOf(
  document: OpenApiDocument,
  route: Pick<Route, 'paging'>,
  { response, rows }: Declaration,
): Operation['returns'] {
  if (response.kind !== 'json')
    return { list: false, fields: [], type: RESULT_TYPES[response.kind] };
  const list = !!planOf(route) || rows?.path.length === 0;
  const row = rows ? describeResult(document, rows.row) : { fields: [] };
  return { list, ...(list ? row : withNumbersOf(describeResult(document, response.shape), row)) };
}

export function brief(text: string, maxChars = MAX_TEXT_CHARS): string {
  const line = String(text).replace(/\s+/g, ' ').trim();
  return line.length > maxChars ? `${line.slice(0, maxChars).toWellFormed()}…` : line;
}
