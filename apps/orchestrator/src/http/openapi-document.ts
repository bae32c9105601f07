import { CSRF_HEADER, problemSchema } from '@bx/api';
import { VERSION } from '@bx/config';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { SIGN_IN_COOKIE } from './cookies.js';
import { type EndpointSpec, endpointsOf, statusOf } from './endpoint.js';

export function openApiDocument(controllers: Type[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, spec] of endpointsOf(controllers)) {
    if (spec.isUnlisted) continue;
    const [method = '', path = ''] = spec.route.split(' ');
    const operations = (paths[path.replace(/:(\w+)/g, '{$1}')] ??= {});
    operations[method.toLowerCase()] = operationOf(name, spec);
  }
  return {
    openapi: '3.1.0',
    info: { title: 'bx', version: VERSION },
    security: [{ apiKey: [] }, { cookie: [] }],
    paths,
    components: {
      securitySchemes: {
        apiKey: {
          type: 'http',
          scheme: 'bearer',
          description: 'An API key, or an OIDC access token',
        },
        cookie: {
          type: 'apiKey',
          in: 'cookie',
          name: SIGN_IN_COOKIE.name,
          description: `All but GET also need the header ${CSRF_HEADER}`,
        },
      },
      schemas: { Problem: jsonSchema(problemSchema, 'output') },
    },
  };
}

function operationOf(operationId: string, spec: EndpointSpec): object {
  const { summary, returns, isPublic } = spec;
  const problem = { schema: { $ref: '#/components/schemas/Problem' } };
  return {
    operationId,
    summary,
    security: isPublic ? [] : undefined,
    parameters: parametersOf(spec),
    requestBody: requestBodyOf(spec),
    responses: {
      [statusOf(spec)]: { description: 'Done', content: returns && contentOf(returns, 'output') },
      default: { description: 'An error', content: { 'application/problem+json': problem } },
    },
  };
}

function requestBodyOf({ body, rawBody }: EndpointSpec): object | undefined {
  if (!rawBody) return body && { required: true, content: contentOf(body, 'input') };
  return {
    description: `Bytes of any media type, at most ${rawBody.maxBytes} of them`,
    content: { '*/*': { schema: { maxLength: rawBody.maxBytes } } },
  };
}

function parametersOf({ route, params, query }: EndpointSpec): object[] {
  const shapes: Record<string, z.ZodType> = { id: z.guid(), ...params?.shape };
  const inPath = [...route.matchAll(/:(\w+)/g)].map(([, name = '']) => ({
    name,
    in: 'path',
    required: true,
    schema: jsonSchema(shapes[name] ?? z.string(), 'output'),
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    required: !(schema as z.ZodType).safeParse(undefined).success || undefined,
    schema: jsonSchema(schema as z.ZodType, 'output'),
  }));
  const key = {
    name: 'Idempotency-Key',
    in: 'header',
    schema: { type: 'string', pattern: '^[ -~]{1,255}$' },
  };
  return [...inPath, ...inQuery, ...(route.startsWith('POST') ? [key] : [])];
}

function contentOf(shape: z.ZodType | string | string[], io: 'input' | 'output'): object {
  if (typeof shape === 'string') return { [shape]: {} };
  if (Array.isArray(shape)) return Object.fromEntries(shape.map((type) => [type, {}]));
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
