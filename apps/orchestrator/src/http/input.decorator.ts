import { createHash } from 'node:crypto';
import type { IdempotentRequest } from '@bx/access';
import { describeIssue } from '@bx/config';
import { BxError } from '@bx/errors';
import type { Caller } from '@bx/policy';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { AuthenticatedRequest } from './auth.guard.js';
import { endpointOf } from './endpoint.js';

const MAX_REPORTED = 10;

/** A request, checked against its endpoint's schemas. */
export interface Request<Body = unknown, Query = unknown> {
  caller: Caller;
  /** The route's `:id`, where it has one. */
  id: string;
  body: Body;
  query: Query;
  once?: IdempotentRequest;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
}

export const Input = createParamDecorator((_data: unknown, context: ExecutionContext): Request => {
  const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
  const spec = endpointOf(context.getHandler());
  if (!spec || !request.caller) throw new Error('@Input() needs an endpoint that takes a key');

  const id = (request.params as { id?: string }).id?.toLowerCase();
  if (id !== undefined && !z.guid().safeParse(id).success) {
    throw new BxError('not_found', 'There is nothing with this id.');
  }
  const body = spec.body && parse(spec.body, request.body, 'body');
  const query = spec.query && parse(spec.query, { ...(request.query as object) }, 'query');

  const gone = new AbortController();
  const { raw } = context.switchToHttp().getResponse<FastifyReply>();
  if (raw.closed) gone.abort();
  else raw.once('close', () => gone.abort());

  const once = idempotencyOf(request, [spec.route, id, body]);
  return { caller: request.caller, id: id ?? '', body, query, once, signal: gone.signal };
});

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
  throw new BxError(isTooLong ? 'too_large' : 'invalid_request', problems.join(' '));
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
