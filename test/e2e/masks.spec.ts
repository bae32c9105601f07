import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const IBAN = 'DE89370400440532013000';
const AMOUNT = 73519.25;
const SECRETS = /DE89 ?3704|73[,.]?519[.,]25/i;
const TOKEN = 'tok1[\\da-f]{4}_[\\da-f]{16}';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer } }]
    get:
      operationId: get_order
      responses:
        200:
          content:
            application/json:
              schema: { type: object, properties: { netAmount: {}, amount_unit: {}, label: {} } }
    patch: { operationId: update_order, requestBody: { content: { application/json: {} } } }
  /sheet:
    get:
      operationId: get_sheet
      parameters:
        - { name: offset, in: query, schema: { type: integer } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: domain, in: query, schema: { type: string } }
      responses: { 200: { content: { application/json: { schema: { type: array } } } } }
`;

const ORDER = {
  id: 1,
  netAmount: AMOUNT,
  'amount@OData.Community.Display.V1.FormattedValue': '€73,519.25',
  amount_unit: 'EUR',
  iban: IBAN,
  label: 'Eva de89 3704 0044 0532 0130 00',
  note: 'The amount is due in 30 days.',
  custom: [{ Name: 'amount', NumberValue: AMOUNT }],
  csv: `id,amount\n1,${AMOUNT}`,
  html: `<table><tr><th>Amount</th></tr><tr><td>${AMOUNT}</td></tr></table>`,
};
const SHEET = [['id', 'amount'], ...Array.from({ length: 1500 }, (_, id) => [id, AMOUNT])];

let stack: Stack;
let system: Awaited<ReturnType<typeof serve>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const exec = async (code: string, subject = 'ana') =>
  (await stack.session(subject, 'helper')).exec(code);
const writes = () => system.requests.filter(({ method }) => method !== 'GET');

beforeAll(async () => {
  model = await startModelServer();
  system = await serve(({ method, url }, response) => {
    const [offset, limit] = ['offset', 'limit'].map((name) => Number(url.searchParams.get(name)));
    if (url.pathname === '/sheet') return SHEET.slice(offset, offset! + Math.min(limit!, 500));
    if (url.pathname === '/orders/1') return method === 'GET' ? ORDER : { id: 1 };
    response.statusCode = 409;
    if (url.pathname === '/orders/2') return { error: `Order 2 is open: ${JSON.stringify(ORDER)}` };
    response.setHeader('content-type', 'text/plain');
    return `${AMOUNT} is too much`;
  });
  const mask = { amount: 'redact', iban: 'token' };
  const roles = {
    sales: { read: ['erp.*'], writeUnattended: ['erp.*'], mask, maskExcept: ['amount_unit'] },
    clerk: { read: ['erp.*'], write: ['erp.*'], mask: { iban: 'token' } },
    intern: { mask: { amount: 'redact' } },
  };
  const keys = keysFor({
    ana: ['sales'],
    ian: ['sales', 'intern'],
    cy: ['clerk'],
    val: ['approver', 'intern'],
  });
  const erp = { openapi: scratchFile('erp.yaml', DOCUMENT), baseUrl: system.url };
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: { keys, roles, connectors: { erp }, agents: { helper: {} }, approvals: { holdMs: 0 } },
    },
  });
});

beforeEach(() => void (system.requests.length = 0));

it('masks every form of a value in a record, and tells the model what it withheld', async () => {
  model.script({ calls: ['bx.erp.get_order(id=1)'] }, { text: 'Done' });
  const { cells } = await stack.as('ana').run({ agent: 'helper', goal: 'Read the order' });
  expect(cells[0]!.value).toEqual({
    ...ORDER,
    netAmount: '***',
    'amount@OData.Community.Display.V1.FormattedValue': '***',
    iban: expect.stringMatching(`^${TOKEN}$`),
    label: `Eva ${(cells[0]!.value as typeof ORDER).iban}`,
    custom: [{ Name: 'amount', NumberValue: '***' }],
    csv: 'id,amount\n1,[***]',
    html: expect.stringContaining('Withheld'),
  });
  const fact = { code: 'text_withheld', operation: 'erp.get_order', field: 'html' };
  expect(cells[0]!.facts).toContainEqual(fact);
  expect(JSON.stringify(model.requests)).toContain('had text in html that was withheld');
});

it("keeps a sheet's header for its later pages", async () => {
  const { value } = await exec('rows = bx.erp.get_sheet()\n[len(rows), rows[0], rows[-1]]');
  expect(value).toEqual([1501, ['id', 'amount'], [1499, '***']]);
});

it("does not let one role's exception lift another's mask", async () => {
  expect((await exec('bx.erp.get_order(id=1)["amount_unit"]', 'ian')).value).toBe('***');
});

it('explains which related fields a mask catches', async () => {
  const { masks } = await stack.as('ana').catalogEntry('erp.get_order', { agent: 'helper' });
  expect(masks).toEqual([{ path: 'netAmount', kind: 'redact', role: 'sales' }]);
});

it("masks a record that an error quotes, and says when it withholds an error's words", async () => {
  const messageOf = async (id: number) => (await exec(`bx.erp.get_order(id=${id})`)).error?.message;
  expect(await messageOf(2)).toContain('Order 2 is open');
  expect(await messageOf(3)).toContain('withheld, since they cannot be masked');
});

it.each([
  [`bx.erp.get_sheet(domain='[["amount", ">", 5000]]')`, 'filters or sorts on a masked field'],
  ['bx.erp.update_order(id=1, label=bx.erp.get_order(id=1)["label"] + "!")', 'would be lost'],
  ['bx.erp.update_order(id=1, html=bx.erp.get_order(id=1)["html"])', 'holds a masked value'],
])('refuses %s', async (code, message) => {
  const { error } = await exec(code);
  expect(error).toMatchObject({ code: 'denied', message: expect.stringContaining(message) });
  expect(writes()).toEqual([]);
});

it('has stored and prompted none of the values', async () => {
  expect(JSON.stringify(model.requests) + (await stack.everythingStored())).not.toMatch(SECRETS);
});

it('does not let an approver sign for a change to a pair that their mask hides', async () => {
  const code = 'bx.erp.update_order(id=1, custom=[{"Name": "amount", "NumberValue": 5}])';
  const { approvalId } = await exec(code, 'cy');
  const { viewer } = await stack.as('val').getApproval(approvalId!);
  expect(viewer).toMatchObject({ mayApprove: false, hiddenFields: ['amount'] });
});
