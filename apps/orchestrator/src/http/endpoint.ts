import { applyDecorators, Delete, Get, HttpCode, Post, Put, SetMetadata } from '@nestjs/common';
import type { z } from 'zod';

const ENDPOINT = Symbol('endpoint');
const ROUTE_DECORATORS = { GET: Get, POST: Post, PUT: Put, DELETE: Delete };

/** One route, described once. Routing, validation and the OpenAPI document all read this. */
export interface EndpointSpec {
  route: `${keyof typeof ROUTE_DECORATORS} /${string}`;
  summary: string;
  isPublic?: boolean;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** A schema for JSON, a media type for anything else, or nothing for 204. */
  returns?: z.ZodType | string;
  status?: number;
}

export function Endpoint(spec: EndpointSpec): MethodDecorator {
  const [method, path] = spec.route.split(' ') as [keyof typeof ROUTE_DECORATORS, string];
  return applyDecorators(
    ROUTE_DECORATORS[method](path),
    HttpCode(statusOf(spec)),
    SetMetadata(ENDPOINT, spec),
  );
}

export function endpointOf(handler: object): EndpointSpec | undefined {
  return Reflect.getMetadata(ENDPOINT, handler) as EndpointSpec | undefined;
}

export function statusOf({ status, returns }: EndpointSpec): number {
  return status ?? (returns ? 200 : 204);
}
