import { STATUS_CODES } from 'node:http';
import type { Problem } from '@bx/api';
import type { BxError } from '@bx/errors';
import type { FastifyReply } from 'fastify';

const STATUS_BY_CODE: Record<string, number> = {
  invalid_request: 400,
  unsupported_language: 400,
  unauthorized: 401,
  forbidden: 403,
  withheld: 403,
  csrf_failed: 403,
  not_found: 404,
  unknown_agent: 404,
  method_not_allowed: 405,
  already_decided: 409,
  session_busy: 409,
  session_ended: 409,
  permissions_changed: 409,
  model_not_configured: 409,
  run_not_ended: 409,
  conflict: 409,
  erased: 410,
  too_large: 413,
  idempotency_key_reused: 422,
  too_many_requests: 429,
  quota_exceeded: 429,
  over_capacity: 429,
};

export function sendProblem(reply: FastifyReply, { code, message, details }: BxError): void {
  const status = STATUS_BY_CODE[code] ?? (code.endsWith('_unavailable') ? 503 : 500);
  const problem: Problem = { title: STATUS_CODES[status] ?? '', status, code, detail: message };
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '2');
  if (typeof details.retryAfter === 'number') reply.header('retry-after', details.retryAfter);
  void reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
}
