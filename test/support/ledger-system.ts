import type { ServerResponse } from 'node:http';
import { type Received, serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /orders:
    get:
      operationId: get_orders
      responses: { 200: { content: { application/json: { schema: { type: array, items: &order { $ref: '#/components/schemas/Order' } } } } } }
    post:
      operationId: create_order
      requestBody: &fields { content: { application/json: { schema: *order } } }
      responses: &one { 200: { content: { application/json: { schema: *order } } } }
  /orders/{id}:
    parameters: &id [{ name: id, in: path, required: true, schema: { type: integer } }]
    get: { operationId: get_order, responses: *one }
    put: { operationId: replace_order, requestBody: *fields, responses: *one }
    patch: { operationId: update_order, requestBody: *fields, responses: *one }
    delete: { operationId: delete_order, responses: { 204: { description: Gone } } }
  /orders/{id}/lines:
    parameters: *id
    get: { operationId: get_lines }
  /payments:
    post:
      operationId: pay
      requestBody: &anything { content: { application/json: {} } }
      responses: { 200: { content: { application/json: { schema: { type: object, required: [number], properties: { number: { type: integer } } } } } } }
  /payments/batch:
    post: { operationId: pay_all, requestBody: *anything }
components:
  schemas:
    Order:
      type: object
      properties:
        id: { type: integer, readOnly: true }
        createdBy: { type: string, readOnly: true }
        views: { type: integer, readOnly: true }
        status: { type: string }
        amount: { type: number }
        note: { type: string, nullable: true }
        iban: { type: string }
        lines: { type: array, items: { type: object } }
`;

export const SIGN_IN_PAGE = '<!doctype html><form><input type="password" name="secret"></form>';
export const GATEWAY_PAGE = '<html><head><title>403 Forbidden</title></head></html>';

type Order = Record<string, unknown> & { id: number; amount: number };

/** An answer in place of the system's own. Without a status, the connection is cut. */
export interface OddReply {
  isApplied: boolean;
  status?: number;
  body?: string | object;
}

export interface Entry {
  method: string;
  /** The order, and what it was just before. */
  id?: number;
  before?: Order | null;
  body: Record<string, unknown>;
  /** From whichever header bx was told to send it in. */
  callId?: string;
}

function newOrder(id: number): Order {
  const lines = ['EU', 'US'].map((region) => ({ region, quantity: 1 }));
  return {
    id,
    createdBy: 'eva',
    status: 'open',
    amount: 100,
    note: null,
    iban: 'DE89370400440532013000',
    lines,
  };
}

/** Orders that always exist below 100,000, and payments. Its ledger has every write that took effect. */
export async function ledgerSystem() {
  const orders = new Map<number, Order | null>();
  const revisions = new Map<number, number>();
  const answers = new Map<unknown, object | null>();
  const orderAt = (id: number) =>
    orders.has(id) ? orders.get(id)! : id < 1e5 ? newOrder(id) : null;
  const store = (id: number, order: Order | null) => {
    orders.set(id, order);
    revisions.set(id, (revisions.get(id) ?? 0) + 1);
  };
  const etagOf = (id: number) => `"${revisions.get(id) ?? 0}"`;
  const defaults = () => ({
    hasEtags: false,
    repliesWithOrder: true,
    /** How many orders the list has. */
    listed: 3,
    /** Fields that the system adds to an order each time that it shows one. */
    extras: (): object => ({}),
    /** A read is answered once this has resolved. */
    holdRead: (_url: URL): Promise<void> | undefined => undefined,
    interfere: (_entry: Entry): OddReply | undefined | void => undefined,
  });
  const system = {
    ...defaults(),
    ledger: [] as Entry[],
    orderAt,
    /** Somebody else's change, which is not in the ledger. */
    edit: (id: number, fields: object | null) =>
      store(id, fields && { ...newOrder(id), ...orderAt(id), ...fields }),
    reset() {
      Object.assign(system, defaults());
      for (const map of [orders, revisions, answers]) map.clear();
      system.ledger.length = requests.length = 0;
    },
  };

  function read({ url }: Received, id: number, response: ServerResponse) {
    if (!id) {
      const rows = Array.from({ length: system.listed }, (_, index) => orderAt(index + 1));
      return rows.flatMap((order) => (order ? { ...order, lines: [] } : []));
    }
    const order = orderAt(id);
    if (!order) return void response.writeHead(404).end();
    if (system.hasEtags) response.setHeader('etag', etagOf(id));
    return url.pathname.endsWith('/lines') ? order.lines : { ...order, ...system.extras() };
  }

  function apply(entry: Entry, path: string) {
    const { method, id, body } = entry;
    system.ledger.push(entry);
    if (path === '/orders') {
      const created = { ...newOrder(1e5 + system.ledger.length), ...body };
      store(created.id, created);
      return created;
    }
    if (!id) return { number: system.ledger.length };
    const kept = method === 'PUT' ? { id, createdBy: 'eva' } : entry.before;
    store(id, method === 'DELETE' ? null : ({ ...kept, ...body } as Order));
    return method === 'DELETE' || !system.repliesWithOrder
      ? null
      : { ...orderAt(id), ...system.extras() };
  }

  const { url, requests } = await serve((request, response) => {
    const { method, headers } = request;
    const id = Number(request.url.pathname.split('/')[2]) || undefined;
    if (method === 'GET') {
      const answer = () => read(request, id ?? 0, response);
      return system.holdRead(request.url)?.then(answer) ?? answer();
    }

    const key = headers['idempotency-key'];
    const callId = (key ?? headers['x-call'])?.toString();
    const before = id ? orderAt(id) : undefined;
    const entry = { method, id, before, callId, body: JSON.parse(request.body || '{}') };
    const odd = system.interfere(entry);
    let answer = key ? answers.get(key) : undefined;
    if (answer === undefined && (!odd || odd.isApplied)) {
      if (id && (headers['if-match'] ?? etagOf(id)) !== etagOf(id))
        return void response.writeHead(412).end();
      if (id && method !== 'PUT' && !before) return void response.writeHead(404).end();
      answers.set(key, (answer = apply(entry, request.url.pathname)));
    }
    if (!odd) return answer ?? void response.writeHead(204).end();
    if (!odd.status) return void response.destroy();
    response.statusCode = odd.status;
    if (typeof odd.body === 'string') response.setHeader('content-type', 'text/html');
    return odd.body ?? '';
  });

  const connector = { openapi: scratchFile('ledger.yaml', DOCUMENT), baseUrl: url };
  return Object.assign(system, { connector, requests });
}

export type LedgerSystem = Awaited<ReturnType<typeof ledgerSystem>>;

/** Answers the next writes with these, and later ones as usual. */
export function inTurn(...replies: (OddReply | undefined)[]) {
  return () => replies.shift();
}
