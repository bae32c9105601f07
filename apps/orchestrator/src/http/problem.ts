import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type BxError, type Problem, statusOfCode } from '@bx/contract';
import type { FastifyReply } from 'fastify';

function problemOf({ code, message, details }: BxError): Problem {
  const status = statusOfCode(code);
  const problem: Problem = { title: STATUS_CODES[status] ?? '', status, code, detail: message };
  if (details.issues) problem.issues = details.issues as Problem['issues'];
  return problem;
}

/** For a request that Node could not read, which therefore has no reply. */
export function endWithProblem(socket: Duplex, error: BxError): void {
  const problem = problemOf(error);
  const body = JSON.stringify(problem);
  const head = [
    `HTTP/1.1 ${problem.status} ${problem.title}`,
    'content-type: application/problem+json',
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`);
}

export function sendProblem(reply: FastifyReply, error: BxError): void {
  const problem = problemOf(error);
  const [{ status }, { details }] = [problem, error];
  if (status === 401 && !reply.hasHeader('www-authenticate'))
    reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '2');
  if (typeof details.retryAfter === 'number') reply.header('retry-after', details.retryAfter);
  void reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
}
