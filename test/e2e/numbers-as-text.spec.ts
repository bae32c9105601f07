import { beforeAll, expect, it } from '@jest/globals';
import { serve } from '../support/http-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /Orders:
    get:
      operationId: getOrders
      responses:
        200:
          content:
            application/json:
              schema: { type: array, items: { $ref: '#/components/schemas/Order' } }
    post:
      operationId: createOrder
      requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/Order' } } } }
components:
  schemas:
    Order:
      properties:
        amount: { anyOf: [{ type: number, format: decimal }, { type: string }] }
        barcode: { type: string, format: int64 }
        zip: { type: string }
`;
const ORDERS = [
  { amount: '9998.50', barcode: '9', zip: '10115' },
  { amount: '84247.02', barcode: '9007199254740993', zip: '80331' },
];

let stack: Stack;
let system: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  system = await serve(({ method }) => (method === 'GET' ? ORDERS : {}));
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'] }),
        connectors: { erp: { openapi: scratchFile('erp.yaml', DOCUMENT), baseUrl: system.url } },
        roles: { analyst: { read: ['*'], writeUnattended: ['*'] } },
        agents: { buyer: {} },
      },
    },
  });
});

it.each<['python' | 'javascript', string]>([
  [
    'python',
    `df = bx.erp.get_orders.frame()
bx.erp.create_order(**bx.erp.get_orders()[1])
[str(df["amount"].max()), str(df["barcode"].max() + 1), df["zip"][0]]`,
  ],
  [
    'javascript',
    `const orders = await bx.erp.getOrders();
await bx.erp.createOrder(orders[1]);
const largest = orders[0].amount > orders[1].amount ? orders[0] : orders[1];
[String(largest.amount), String(largest.barcode + 1n), orders[0].zip]`,
  ],
])(
  '%s gets numbers that travel as text, and sends them back as declared',
  async (language, code) => {
    const client = stack.as('ana');
    const { id } = await client.createSession('buyer');
    const cell = await client.execute(id, code, { language });
    expect(cell).toMatchObject({ value: ['84247.02', '9007199254740994', '10115'] });
    expect(system.requests.at(-1)!.body).toBe(
      '{"amount":84247.02,"barcode":"9007199254740993","zip":"80331"}',
    );
  },
);
