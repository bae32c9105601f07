import { serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /orders:
    get: { operationId: list_orders, responses: &orders { 200: { content: { application/json: { schema: { type: array, items: &order { $ref: '#/components/schemas/Order' } } } } } } }
    post: { operationId: create_order, requestBody: &anything { content: { application/json: {} } } }
  /orders/late:
    get: { operationId: late_orders, responses: *orders }
  /orders/count:
    get: { operationId: count_orders }
  /orders/export:
    get: { operationId: export_orders }
  /orders/{id}:
    parameters: &id [{ name: id, in: path, required: true, schema: { type: integer } }]
    get: { operationId: get_order, responses: { 200: { content: { application/json: { schema: *order } } } } }
    patch: { operationId: update_order, requestBody: *anything }
  /orders/{id}/lines:
    parameters: *id
    get: { operationId: get_order_lines }
  /orders/{id}/close:
    parameters: *id
    post: { operationId: close_order, requestBody: *anything }
  /lines:
    get: { operationId: list_lines, parameters: [{ name: order_id, in: query, schema: { type: integer } }] }
  /lines/{id}:
    parameters: *id
    get: { operationId: get_line }
    patch: { operationId: update_line, requestBody: *anything }
  /shipments:
    post: { operationId: ship, requestBody: *anything }
  /search:
    get: { operationId: search }
  /worklist:
    get: { operationId: get_worklist }
  /reports/revenue:
    get: { operationId: get_revenue }
  /suppliers:
    get: { operationId: list_suppliers, parameters: [{ name: expand, in: query, schema: { type: string } }] }
    post: { operationId: create_supplier, requestBody: *anything }
  /parts:
    get: { operationId: list_parts }
components:
  schemas:
    Order:
      type: object
      properties: { id: { type: integer }, region: { type: string }, amount: { type: number }, status: { type: string } }
`;

const ORDERS = 40;

/** Odd orders are in the EU, and even ones in the US. Order 7 has the lines 70 and 71. */
export async function orderSystem(hasSchemas = true) {
  const edits = new Map<number, object>();
  const order = (id: number) => ({
    ...{ id, region: id % 2 ? 'EU' : 'US', amount: 1000 + id, status: 'open' },
    ...edits.get(id),
  });
  const line = (id: number) => ({ id, order_id: Math.floor(id / 10), sku: `SKU-${id}` });
  const linesOf = (id: number) => [line(id * 10), line(id * 10 + 1)];
  const ids = Array.from({ length: ORDERS }, (_, index) => index + 1);
  const system = { edits, brokenOrder: 0, mostAtOnce: 0 };
  let atOnce = 0;

  const { url, requests } = await serve(async ({ method, url, body }, response) => {
    system.mostAtOnce = Math.max(system.mostAtOnce, ++atOnce);
    await new Promise((resolve) => setImmediate(resolve));
    atOnce--;
    const [, collection, key, part] = url.pathname.split('/');
    const id = Number(key);
    const fail = (status: number) => ((response.statusCode = status), { about: order(id) });

    if (method !== 'GET') return { done: true, ...JSON.parse(body || '{}') };
    if (collection === 'orders' && id) {
      if (id === system.brokenOrder) return fail(501);
      return id > ORDERS ? fail(404) : part ? linesOf(id) : order(id);
    }
    if (key === 'count') return { count: ORDERS };
    if (key === 'export') return (response.setHeader('content-type', 'text/csv'), 'id\n1\n2\n');
    if (collection === 'lines') {
      const only = Number(url.searchParams.get('order_id'));
      return id ? line(id) : (only ? [only] : ids).flatMap(linesOf);
    }
    if (collection === 'suppliers') {
      const expanded = url.searchParams.has('expand') && {
        orders: [order(1), order(2)],
        biggest_order: { id: 2, amount: 1002 },
        snapshot: JSON.stringify([order(1), order(2)]),
      };
      return [{ id: 1, name: 'Acme', region: 'US', ...expanded }];
    }
    if (collection === 'parts') return [{ id: 2, name: 'Bolt', min_order_quantity: 5 }];
    return (collection === 'orders' && !key ? ids : [1, 2]).map(order);
  });

  const document = hasSchemas ? DOCUMENT : DOCUMENT.replace(/properties: \{ id.*/, '');
  const connector = { openapi: scratchFile('orders.yaml', document), baseUrl: url };
  return Object.assign(system, { connector, requests });
}
