import { STATUS_CODES } from 'node:http';
import { type BxError, type Problem, statusOfCode } from '@bx/contract';
import type { FastifyReply } from 'fastify';

export function sendProblem(reply: FastifyReply, { code, message, details }: BxError): void {
  const status = statusOfCode(code);
  const problem: Problem = { title: STATUS_CODES[status] ?? '', status, code, detail: message };
  if (details.issues) problem.issues = details.issues as Problem['issues'];
  if (status === 401 && !reply.hasHeader('www-authenticate'))
    reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '2');
  if (typeof details.retryAfter === 'number') reply.header('retry-after', details.retryAfter);
  void reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
}
