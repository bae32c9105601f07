import { problemSchema } from '@bx/api';
import { VERSION } from '@bx/config';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { endpointOf, type EndpointSpec, statusOf } from './endpoint.js';

export function openApiDocument(controllers: Type[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { prototype } of controllers) {
    for (const name of Object.getOwnPropertyNames(prototype)) {
      const member = (prototype as Record<string, object>)[name];
      const spec = member && endpointOf(member);
      if (!spec) continue;
      const [method = '', path = ''] = spec.route.split(' ');
      (paths[path.replace(/:(\w+)/g, '{$1}')] ??= {})[method.toLowerCase()] = operationOf(
        name,
        spec,
      );
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'bx', version: VERSION },
    security: [{ apiKey: [] }],
    paths,
    components: {
      securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
      schemas: { Problem: jsonSchema(problemSchema, 'output') },
    },
  };
}

function operationOf(operationId: string, spec: EndpointSpec): object {
  const { summary, body, returns, isPublic } = spec;
  const problem = { schema: { $ref: '#/components/schemas/Problem' } };
  return {
    operationId,
    summary,
    security: isPublic ? [] : undefined,
    parameters: parametersOf(spec),
    requestBody: body && { required: true, content: contentOf(body, 'input') },
    responses: {
      [statusOf(spec)]: { description: 'Done', content: returns && contentOf(returns, 'output') },
      default: { description: 'An error', content: { 'application/problem+json': problem } },
    },
  };
}

function parametersOf({ route, query }: EndpointSpec): object[] {
  const inPath = [...route.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: name === 'id' ? { type: 'string', format: 'uuid' } : { type: 'integer' },
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema: jsonSchema(schema as z.ZodType, 'output'),
  }));
  const key = {
    name: 'Idempotency-Key',
    in: 'header',
    schema: { type: 'string', pattern: '^[ -~]{1,255}$' },
  };
  return [...inPath, ...inQuery, ...(route.startsWith('POST') ? [key] : [])];
}

function contentOf(shape: z.ZodType | string, io: 'input' | 'output'): object {
  if (typeof shape === 'string') return { [shape]: {} };
  return { 'application/json': { schema: jsonSchema(shape, io) } };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): object {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io,
    // Later releases add fields to responses, and generated clients must accept them.
    override: ({ jsonSchema: node }) => {
      if (io === 'output' && node.additionalProperties === false) delete node.additionalProperties;
    },
  });
  return rest;
}
