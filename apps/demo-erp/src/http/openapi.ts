import { z } from 'zod';
import { type Api, type Operation, successStatus } from './operation.js';
import { problemSchema } from './problem.js';

export function openApiDocument({ title, description, operations }: Api): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    (paths[operation.path] ??= {})[operation.method.toLowerCase()] = describe(operation);
  }

  return {
    openapi: '3.1.0',
    info: { title, description, version: '1.0.0' },
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: { Problem: jsonSchema(problemSchema) },
    },
  };
}

function describe(operation: Operation): object {
  const { id, summary, description, params, query, body, response } = operation;
  const json = (schema: z.ZodType) => ({ 'application/json': { schema: jsonSchema(schema) } });

  return {
    operationId: id,
    summary,
    description,
    parameters: [...parameters('path', params), ...parameters('query', query)],
    requestBody: body && { required: true, content: json(body) },
    responses: {
      [successStatus(operation)]: { description: 'Success', content: json(response) },
      default: {
        description: 'A refusal that names its cause',
        content: {
          'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } },
        },
      },
    },
  };
}

function parameters(place: 'path' | 'query', fields = z.object({})): object[] {
  return Object.entries<z.ZodType>(fields.shape).map(([name, field]) => {
    const { description, ...schema } = jsonSchema(field);
    return { name, in: place, required: !field.safeParse(undefined).success, description, schema };
  });
}

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema, ...result } = z.toJSONSchema(schema, {
    unrepresentable: 'any',
    // Models read this document, and zod's implied bounds and date patterns are only noise to them.
    override: ({ jsonSchema: node }) => {
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.format) delete node.pattern;
    },
  });
  return result;
}
