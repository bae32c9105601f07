import { maxHeaderSize } from 'node:http';
import type { Duplex } from 'node:stream';
import { BxError } from '@bx/contract';
import cookies from '@fastify/cookie';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { endWithProblem, sendProblem } from './problem.js';

/** A browser that is signed in may open any answer, so none may run, be framed or be kept. */
const API_HEADERS = {
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE'];

export function createAdapter(trustedProxies?: string): FastifyAdapter {
  const adapter = new FastifyAdapter({
    trustProxy: trustedProxies ?? false,
    // Time to receive a request, which may be an upload over a slow line.
    requestTimeout: 300_000,
    // A file's name is a path parameter, and its own schema should be the one to refuse it.
    routerOptions: { maxParamLength: 4096 },
    // Waiting callers and event streams would otherwise hold a shutdown open; both can resume.
    forceCloseConnections: true,
    frameworkErrors: (error: FastifyError, _request: FastifyRequest, reply: FastifyReply) =>
      sendProblem(reply, new BxError('invalid_request', `${error.message}.`)),
  });

  const fastify = adapter.getInstance();
  fastify.server.prependListener('clientError', refuseLongHead);
  void fastify.register(cookies);
  fastify.addHook('onRequest', (request, reply, done) => {
    if (!request.routeOptions.url?.startsWith('/console')) void reply.headers(API_HEADERS);
    const allowed = request.is404 ? methodsAt(fastify, request.url) : '';
    if (!allowed) return done();
    const refusal = new BxError('method_not_allowed', `This route takes only ${allowed}.`);
    sendProblem(reply.header('allow', allowed), refusal);
  });
  // Fastify would read a body before the caller is known. request-body.ts reads it afterwards.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _payload, done) => done(null));
  return adapter;
}

/** Fastify's own answer would not be a problem. */
function refuseLongHead({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (code !== 'HPE_HEADER_OVERFLOW' || !socket.writable) return;
  const message = `The address and headers are over the limit of ${maxHeaderSize} bytes.`;
  endWithProblem(socket, new BxError('too_large', message));
}

function methodsAt(fastify: Pick<FastifyInstance, 'findRoute'>, url: string): string {
  return METHODS.filter((method) => fastify.findRoute({ method, url })).join(', ');
}
