import type { Operation, Parameter } from '@bx/plugin';
import { brief } from './describe-route.js';
import { OpenApiDocument } from './document.js';
import { describeResult, fieldsOf } from './schema-fields.js';
import { flattenOrAny } from './schema-shapes.js';

/** The catalog's view of something that is described by JSON Schemas alone, such as an MCP tool. */
export function describeJsonSchemas(
  input: object,
  output: object = {},
): Pick<Operation, 'parameters' | 'returns'> {
  const [request, response] = [new OpenApiDocument(input), new OpenApiDocument(output)];
  const shape = flattenOrAny(request, input);
  const parameters = fieldsOf(request, shape, 'request').map((field): Parameter => {
    const { description } = flattenOrAny(request, shape.properties[field.name]);
    return { ...field, required: !!field.required, description: description && brief(description) };
  });
  return {
    parameters: parameters.sort((a, b) => Number(b.required) - Number(a.required)),
    returns: { list: false, ...describeResult(response, flattenOrAny(response, output)) },
  };
}
