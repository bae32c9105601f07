import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Operation } from './operation.js';
import { Problem } from './problem.js';

export type Input = Parameters<Operation['handle']>[1];

export function validate(operation: Operation, request: FastifyRequest): Input {
  return {
    params: parse('path parameter', operation.params, request.params),
    query: parse('query parameter', operation.query, request.query),
    body: parse('body field', operation.body, request.body ?? {}),
  };
}

function parse(place: string, schema = z.object({}), given: unknown): Record<string, unknown> {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw invalid('The body must be a JSON object.');
  }

  // Ignoring a misspelt filter would answer with every row, and look right.
  const known = Object.keys(schema.shape);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw invalid(`Unknown ${place} "${unknown}". Known: ${known.join(', ') || 'none'}.`);
  }

  const result = schema.safeParse(given);
  if (result.success) return result.data;

  const causes = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `The ${place} "${path.join('.')}" is wrong. ${message}.` : `${message}.`,
  );
  throw invalid(causes.join(' '));
}

function invalid(detail: string): Problem {
  return new Problem(400, 'invalid_request', detail);
}
