import { BxError, messageOf } from '@bx/errors';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { sendProblem } from './problem.js';

export const MAX_BODY_BYTES = 1024 * 1024;

export function createAdapter(): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 60_000,
    // Waiting callers and event streams would otherwise hold a shutdown open; both can resume.
    forceCloseConnections: true,
    frameworkErrors: (error: FastifyError, _request: FastifyRequest, reply: FastifyReply) =>
      sendProblem(reply, new BxError('invalid_request', `${error.message}.`)),
  });

  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  // Every body is JSON, so `curl -d` works without a Content-Type.
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body: Buffer, done) => {
    try {
      const text = new TextDecoder('utf-8', { fatal: true }).decode(body);
      done(null, text ? JSON.parse(text) : undefined);
    } catch (error) {
      done(new BxError('invalid_request', `The body is not JSON in UTF-8: ${messageOf(error)}.`));
    }
  });
  return adapter;
}
