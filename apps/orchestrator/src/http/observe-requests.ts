import { type Logger, type Metrics, openSpan } from '@bx/runtime';
import type { FastifyInstance } from 'fastify';
import type { AuthenticatedRequest } from './auth.guard.js';

const UNTRACED = /^\/(healthz|readyz|metrics|console)/;
/** As nginx has it: the caller left before there was an answer. */
const CALLER_LEFT = 499;

/** Gives each request its metrics, span and log line. They name its route, never its address. */
export function observeRequests(fastify: FastifyInstance, metrics: Metrics, log: Logger): void {
  fastify.addHook('onRequest', (request: AuthenticatedRequest, { raw: response }, done) => {
    const { method, routeOptions, headers } = request;
    const path = routeOptions.url;
    const route = path ? `${method} ${path}` : '(unknown)';
    const stopTimer = metrics.requestSeconds.startTimer({ route });
    const span = UNTRACED.test(path ?? '')
      ? undefined
      : openSpan(route, { kind: 'server', parent: String(headers.traceparent) });

    // Fastify's own hook is not called for an event stream, or for a caller that has left.
    response.once('close', () => {
      const status = response.headersSent ? response.statusCode : CALLER_LEFT;
      const tenant = request.identity?.caller.tenant;
      const ms = Math.round(stopTimer() * 1000);
      metrics.requests.inc({ route, status });
      log.debug({ route, status, ms, tenant, traceId: span?.traceId }, 'A request ended');

      span?.describe({
        'http.request.method': method,
        'http.route': path,
        'http.response.status_code': status,
        'bx.tenant': tenant,
      });
      if (status >= 500) span?.fail(String(status));
      span?.end();
    });

    if (span) span.activate(done);
    else done();
  });
}
