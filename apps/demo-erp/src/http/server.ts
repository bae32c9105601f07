import Fastify, { type FastifyInstance, type FastifyRequest } from 'fastify';
import { Authenticator, type Caller, type Credentials } from './authentication.js';
import { exactNumber } from './exact-number.js';
import { Ledger, ledgerOperation } from './ledger.js';
import { openApiDocument } from './openapi.js';
import { type Api, type Operation, successStatus } from './operation.js';
import { Problem, sendProblem } from './problem.js';
import { validate } from './validation.js';

/** Serves each API under its prefix, with a description of its own. */
export function createServer(apis: Record<string, Api>, credentials: Credentials): FastifyInstance {
  const authenticator = new Authenticator(credentials);
  const ledger = new Ledger();

  const server = Fastify({
    forceCloseConnections: true,
    frameworkErrors: (error, _request, reply) => sendProblem(reply, error),
  });
  server.setErrorHandler((error, _request, reply) => sendProblem(reply, error));
  server.setNotFoundHandler(({ method, url }) => {
    throw new Problem(404, 'unknown_route', `There is no ${method} ${url}. See /openapi.json.`);
  });

  server.get('/healthz', () => ({ status: 'ok' }));

  server.decorateRequest('caller', null);
  const route = (prefix: string, operation: Operation): void => {
    server.route({
      method: operation.method,
      url: prefix + operation.path.replace(/\{(\w+)\}/g, ':$1'),
      onRequest: async (request) => {
        request.setDecorator('caller', await authenticator.identify(request.headers.authorization));
      },
      handler: (request, reply) =>
        reply.code(successStatus(operation)).send(answer(operation, request, ledger)),
    });
  };

  route('', ledgerOperation(ledger));
  for (const [prefix, api] of Object.entries(apis)) {
    const document = openApiDocument(api);
    server.get(`${prefix}/openapi.json`, () => document);
    for (const operation of api.operations) route(prefix, operation);
  }

  return server;
}

function answer(operation: Operation, request: FastifyRequest, ledger: Ledger): unknown {
  const caller = request.getDecorator<Caller>('caller');
  const input = validate(operation, request);
  const perform = () => operation.handle(caller, input);
  if (operation.method === 'GET') return perform();

  const fields = Object.entries({ ...input.params, ...input.body }).map(
    ([name, value]) =>
      [name, typeof value === 'bigint' ? exactNumber(String(value)) : value] as const,
  );
  const write = {
    operation: operation.id,
    arguments: Object.fromEntries(fields),
    idempotency_key: String(request.headers['idempotency-key'] ?? '') || null,
  };
  return ledger.commit(caller, write, perform);
}
