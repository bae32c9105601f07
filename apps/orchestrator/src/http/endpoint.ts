import {
  applyDecorators,
  Delete,
  Get,
  HttpCode,
  Post,
  Put,
  SetMetadata,
  type Type,
} from '@nestjs/common';
import type { z } from 'zod';

const ENDPOINT = Symbol('endpoint');
const ROUTE_DECORATORS = { GET: Get, POST: Post, PUT: Put, DELETE: Delete };

/** One route, described once. Routing, validation and the OpenAPI document all read this. */
export interface EndpointSpec {
  route: `${keyof typeof ROUTE_DECORATORS} /${string}`;
  summary: string;
  isPublic?: boolean;
  /** It starts a run or a cell, and is refused early when bx is full. */
  addsWork?: boolean;
  /** Left out of the OpenAPI document, which cannot describe it. */
  isUnlisted?: boolean;
  /** The path's parameters, other than `:id`. */
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** In place of `body`: bytes of any media type, which the handler gets as a `RawBody`. */
  rawBody?: { maxBytes: number };
  /** A schema for JSON, media types for anything else, or nothing for 204. */
  returns?: z.ZodType | string | string[];
  status?: number;
  /** A status that comes with the same body as success does, and not with a problem. */
  otherStatus?: number;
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

/** The route table: each endpoint of these controllers, with its handler's name. */
export function endpointsOf(controllers: Type[]): [name: string, spec: EndpointSpec][] {
  return controllers.flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype).flatMap((name): [string, EndpointSpec][] => {
      const member = (prototype as Record<string, object | undefined>)[name];
      const spec = member && endpointOf(member);
      return spec ? [[name, spec]] : [];
    }),
  );
}

export function statusOf({ status, returns }: EndpointSpec): number {
  return status ?? (returns ? 200 : 204);
}
