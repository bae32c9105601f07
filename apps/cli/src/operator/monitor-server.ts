import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Environment } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import {
  holdsToken,
  type Metrics,
  METRICS_MEDIA_TYPE,
  type ReadinessChecks,
  type Service,
} from '@bx/runtime';

interface Answer {
  status: number;
  body: string | object;
}

/** Serves /healthz, /readyz and /metrics on BX_METRICS_PORT, if that is set. */
export async function startMonitorServer(
  metrics: Metrics,
  checks: ReadinessChecks,
  { BX_HOST: host, BX_METRICS_PORT: port, BX_METRICS_TOKEN: token }: Environment,
): Promise<Service & { port?: number }> {
  if (port === undefined) return { close: () => Promise.resolve() };

  const server = createServer((request, response) => {
    void answer(metrics, checks, request, token)
      .catch((): Answer => ({ status: 500, body: { code: 'internal' } }))
      .then(({ status, body }) => {
        const isText = typeof body === 'string';
        if (status === 401) response.setHeader('www-authenticate', 'Bearer');
        response.writeHead(status, {
          'content-type': isText ? METRICS_MEDIA_TYPE : 'application/json',
        });
        response.end(isText ? body : JSON.stringify(body));
      });
  });
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    const message = `BX_METRICS_PORT ${port} on ${host} cannot be used: ${messageOf(cause)}`;
    throw new BxError('port_in_use', message, { cause });
  });

  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function answer(
  metrics: Metrics,
  checks: ReadinessChecks,
  { url = '', headers }: IncomingMessage,
  token: string | undefined,
): Promise<Answer> {
  switch (url.split('?')[0]) {
    case '/healthz':
      return { status: 200, body: { ok: true } };
    case '/readyz':
      return readiness(checks);
    case '/metrics':
      return token && !holdsToken(headers.authorization, token)
        ? { status: 401, body: { code: 'unauthorized' } }
        : { status: 200, body: await metrics.whole() };
    default:
      return { status: 404, body: { code: 'not_found' } };
  }
}

async function readiness(checks: ReadinessChecks): Promise<Answer> {
  const problems = await checks.problems();
  const ok = problems.length === 0;
  return { status: ok ? 200 : 503, body: { ok, problems } };
}
