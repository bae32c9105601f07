import type { z } from 'zod';
import type { Caller } from './authentication.js';

/** One route. Validation and the OpenAPI document both come from its schemas. */
export interface Operation<
  Params extends z.ZodObject = z.ZodObject,
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodObject = z.ZodObject,
  Response extends z.ZodType = z.ZodType,
> {
  id: string;
  /** Anything but GET is a write, and goes through the ledger. */
  method: 'GET' | 'POST' | 'PATCH';
  /** As OpenAPI spells it: /orders/{id}. */
  path: string;
  summary: string;
  description?: string;
  params?: Params;
  query?: Query;
  body?: Body;
  response: Response;
  handle(
    caller: Caller,
    input: { params: z.output<Params>; query: z.output<Query>; body: z.output<Body> },
  ): z.output<Response>;
}

export interface Api {
  title: string;
  description: string;
  operations: Operation[];
}

/** Types the handler from the schemas beside it. */
export function defineOperation<
  Params extends z.ZodObject,
  Query extends z.ZodObject,
  Body extends z.ZodObject,
  Response extends z.ZodType,
>(operation: Operation<Params, Query, Body, Response>): Operation {
  return operation;
}

export function successStatus({ method }: Operation): number {
  return method === 'POST' ? 201 : 200;
}
