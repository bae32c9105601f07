import { STATUS_CODES } from 'node:http';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';

export const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable name of the cause'),
  detail: z.string(),
});

/** A refusal whose message is meant for the client. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

export function sendProblem(reply: FastifyReply, error: unknown): void {
  const { status, code, message } = asProblem(error);
  const body: z.output<typeof problemSchema> = {
    title: STATUS_CODES[status] ?? 'Error',
    status,
    code,
    detail: message,
  };

  if (status === 401) reply.header('www-authenticate', 'Bearer');
  reply.code(status).type('application/problem+json').send(body);
}

function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;

  // Fastify's own refusals (broken JSON, an oversized body) already name their cause.
  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  return new Problem(statusCode, statusCode < 500 ? 'invalid_request' : 'internal_error', message);
}
