import { createHash } from 'node:crypto';
import { describeIssue } from '@bx/config';
import { ABORTED, BxError } from '@bx/contract';
import type { IdempotentRequest, Identity } from '@bx/governance';
import type { Caller } from '@bx/policy';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { AuthenticatedRequest } from './auth.guard.js';
import { endpointOf } from './endpoint.js';
import { fieldIssueOf } from './field-issues.js';
import { rawBodyOf } from './request-body.js';

const MAX_REPORTED = 10;

/** A request, checked against its endpoint's schemas. */
export interface PublicRequest<Body = unknown, Query = unknown, Params = unknown> {
  /** The route's `:id`, where it has one. */
  id: string;
  params: Params;
  body: Body;
  query: Query;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
}

export interface Request<Body = unknown, Query = unknown, Params = unknown> extends PublicRequest<
  Body,
  Query,
  Params
> {
  caller: Caller;
  identity: Identity;
  once?: IdempotentRequest;
}

export const PublicInput = createParamDecorator((_data: unknown, context: ExecutionContext) =>
  checked(context),
);

export const Input = createParamDecorator((_data: unknown, context: ExecutionContext): Request => {
  const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
  const { identity } = request;
  if (!identity) throw new Error('@Input() needs an endpoint that takes a key');

  const input = checked(context);
  const { id, ...otherParams } = request.params as Record<string, string>;
  const route = endpointOf(context.getHandler())?.route;
  const meaning = [route, id?.toLowerCase(), input.body, ...Object.values(otherParams)];
  return { ...input, identity, caller: identity.caller, once: idempotencyOf(request, meaning) };
});

function checked(context: ExecutionContext): PublicRequest {
  const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
  const spec = endpointOf(context.getHandler());
  if (!spec) throw new Error('A handler that takes input needs @Endpoint()');

  const { id, ...otherParams } = request.params as Record<string, string>;
  if (id !== undefined && !z.guid().safeParse(id).success) {
    throw new BxError('not_found', 'There is nothing with this id.');
  }
  const params = spec.params && parse(spec.params, otherParams, 'path');
  const query = spec.query && parse(spec.query, nested(request.query as object), 'query');
  const body = spec.rawBody
    ? rawBodyOf(request, spec.rawBody.maxBytes)
    : spec.body && parse(spec.body, request.body, 'body');

  const gone = new AbortController();
  const { raw } = context.switchToHttp().getResponse<FastifyReply>();
  if (raw.closed) gone.abort();
  else raw.once('close', () => gone.abort(ABORTED));

  return { id: id?.toLowerCase() ?? '', params, body, query, signal: gone.signal };
}

/** Gathers `name[key]=value` into an object, as OpenAPI's style `deepObject` does. */
function nested(query: object): object {
  const all = new Map<string, unknown>();
  for (const [written, value] of Object.entries(query)) {
    const [, name, key = ''] = /^(\w+)\[(.*)\]$/s.exec(written) ?? [];
    if (!name || Object.hasOwn(query, name)) all.set(written, value);
    else all.set(name, { ...(all.get(name) as object), [key]: value as unknown });
  }
  return Object.fromEntries(all);
}

function parse(schema: z.ZodType, input: unknown, place: string): unknown {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .flatMap(describeIssue)
    .slice(0, MAX_REPORTED)
    .map(
      ({ path, message }) => `${[place, ...path].map(String).join('.').slice(0, 200)} ${message}.`,
    );
  const isTooLong = parsed.error.issues.some(({ message }) => message.includes('over the limit'));
  const details = { issues: parsed.error.issues.slice(0, MAX_REPORTED).map(fieldIssueOf) };
  throw new BxError(isTooLong ? 'too_large' : 'invalid_request', problems.join(' '), { details });
}

function idempotencyOf(
  request: AuthenticatedRequest,
  meaning: unknown,
): IdempotentRequest | undefined {
  const key = request.headers['idempotency-key'];
  if (key === undefined) return undefined;
  if (typeof key !== 'string' || !/^[ -~]{1,255}$/.test(key)) {
    throw new BxError('invalid_request', 'Idempotency-Key must be 1 to 255 ASCII characters.');
  }
  return { key, requestSha256: createHash('sha256').update(JSON.stringify(meaning)).digest() };
}
