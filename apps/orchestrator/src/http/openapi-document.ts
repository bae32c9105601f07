import { VERSION } from '@bx/config';
import { CSRF_HEADER, problemSchema } from '@bx/contract';
import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { SIGN_IN_COOKIE } from './cookies.js';
import { type EndpointSpec, endpointsOf, statusOf } from './endpoint.js';
import { EVENT_ID } from './event-stream.js';

const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'Sent again, it gives the first result. With a different request, it gives 422',
  schema: { type: 'string', pattern: '^[!-~][ -~]{0,254}$' },
};

const LAST_EVENT_ID = {
  name: 'Last-Event-ID',
  in: 'header',
  description: 'Resume after this event',
  schema: { type: 'string', pattern: EVENT_ID.source },
};

const REDIRECT = {
  description: 'Go on to another address',
  headers: { Location: { required: true, schema: { type: 'string' } } },
};

const PROBLEM = {
  description: 'An error',
  headers: { 'Retry-After': { description: 'With 429 and 503', schema: { type: 'integer' } } },
  content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
};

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
  return {
    operationId,
    summary: spec.summary,
    security: spec.isPublic ? [] : undefined,
    parameters: [...pathParametersOf(spec), ...queryParametersOf(spec), ...headersOf(spec)],
    requestBody: requestBodyOf(spec),
    responses: responsesOf(spec),
  };
}

function responsesOf(spec: EndpointSpec): object {
  const status = statusOf(spec);
  const content = spec.returns && contentOf(spec.returns, 'output');
  return {
    [status]: status === 303 ? REDIRECT : { description: 'Done', content },
    ...(spec.otherStatus && { [spec.otherStatus]: { description: 'Not so', content } }),
    default: PROBLEM,
  };
}

function requestBodyOf({ body, rawBody }: EndpointSpec): object | undefined {
  if (!rawBody) return body && { required: isRequired(body), content: contentOf(body, 'input') };
  return {
    description: `Bytes of any media type, at most ${rawBody.maxBytes} of them`,
    content: { '*/*': { schema: { maxLength: rawBody.maxBytes } } },
  };
}

function pathParametersOf({ route, params }: EndpointSpec): object[] {
  const shapes: Record<string, z.ZodType> = { id: z.guid(), ...params?.shape };
  return [...route.matchAll(/:(\w+)/g)].map(([, name = '']) => ({
    name,
    in: 'path',
    required: true,
    schema: jsonSchema(shapes[name] ?? z.string(), 'output'),
  }));
}

function queryParametersOf({ query }: EndpointSpec): object[] {
  return Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    required: isRequired(schema) || undefined,
    ...(jsonSchema(schema, 'output').type === 'object' && { style: 'deepObject', explode: true }),
    allowEmptyValue: schema.safeParse('').success || undefined,
    schema: jsonSchema(schema, 'output'),
  }));
}

function headersOf({ route, isPublic, returns }: EndpointSpec): object[] {
  if (returns === 'text/event-stream') return [LAST_EVENT_ID];
  return route.startsWith('POST') && !isPublic ? [IDEMPOTENCY_KEY] : [];
}

function isRequired(schema: z.ZodType): boolean {
  return !schema.safeParse(undefined).success;
}

function contentOf(shape: z.ZodType | string | string[], io: 'input' | 'output'): object {
  if (typeof shape === 'string') return { [shape]: {} };
  if (Array.isArray(shape)) return Object.fromEntries(shape.map((type) => [type, {}]));
  return { 'application/json': { schema: jsonSchema(shape, io) } };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): Record<string, unknown> {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io,
    // Later releases add fields to responses, and generated clients must accept them.
    override: ({ jsonSchema: node }) => {
      if (io === 'output' && node.additionalProperties === false) delete node.additionalProperties;
      for (const part of [node, ...(node.allOf ?? [])]) part.pattern &&= portable(part.pattern);
    },
  });
  return rest;
}

/** Other languages' validators lack these escapes. Lone surrogates are not text, and go unsaid. */
function portable(pattern: string): string {
  return pattern
    .replaceAll('\\p{Cc}\\p{Cs}', '\\x00-\\x1f\\x7f-\\x9f')
    .replaceAll('[^\\0]', '[^\\x00]');
}
