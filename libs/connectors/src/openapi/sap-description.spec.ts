import { type JsonObject, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { connect, connectorFor } from '../../../../test/support/connector.js';
import { serve } from '../../../../test/support/http-server.js';

const text = { type: 'string' };
const item = { properties: { ID: text, material: text }, required: ['ID', 'material'] };
const order = {
  required: ['PurchaseOrder', 'ID'],
  properties: {
    PurchaseOrder: text,
    ID: { ...text, format: 'uuid' },
    amount: { anyOf: [{ type: 'number', format: 'decimal' }, text], nullable: true },
    tax: { ...text, format: 'decimal' },
    barcode: { anyOf: [{ type: 'integer', format: 'int64' }, text] },
    serial: { ...text, format: 'int64' },
    weight: { type: ['number', 'string'] },
    supplierId: { type: ['number', 'string'] },
    anything: { anyOf: [{ type: 'number' }, text, { type: 'boolean' }] },
    items: { type: 'array', items: item },
  },
};
const json = (schema: object) => ({ content: { 'application/json': { schema } } });
const paths = {
  '/Orders': {
    get: {
      operationId: 'list',
      responses: { 200: json({ type: 'array', items: order }) },
    },
    post: { operationId: 'create', requestBody: json(order) },
  },
  "/Orders('{PurchaseOrder}')": { get: { operationId: 'get' } },
};

describe('numbers that travel as text', () => {
  it('are declared as numbers, and ids are not', async () => {
    const { returns } = (await connectorFor({ paths })).operationOf('list');
    expect(returns.decimals).toEqual(['amount', 'tax', 'weight']);
    expect(returns.numerals).toEqual(['barcode', 'serial']);
    expect(Object.fromEntries(returns.fields.map(({ name, type }) => [name, type]))).toMatchObject({
      amount: 'Decimal',
      barcode: 'int',
      serial: 'int',
    });
  });

  it.each([
    ['{"amount":12.50E0,"tax":1.10E0,"serial":7.0}', '{"amount":12.50,"tax":"1.10","serial":"7"}'],
    [
      '{"amount":12345678901234567.89,"barcode":9007199254740993}',
      '{"amount":"12345678901234567.89","barcode":"9007199254740993"}',
    ],
  ])('go back in a form that keeps their digits: %s', async (given, sent) => {
    const { call, requests } = await connectorFor({ paths });
    await call('create', parseJson(given) as JsonObject);
    expect(requests[0]!.body).toBe(sent);
  });
});

it('a create may leave out keys, at any depth, but no other required field', async () => {
  const { call, requests } = await connectorFor({ paths });
  await call('create', { items: [{ material: 'M1' }] });
  await expect(call('create', { items: [{}] })).rejects.toThrow('items.0.material is required');
  expect(requests).toHaveLength(1);
});

describe('a description behind sign-in', () => {
  const auth = { type: 'apiKey', header: 'x-key', key: 'the-own-secret' };
  const document = { openapi: '3.0.3', paths };

  it("is fetched with the connector's credentials", async () => {
    const { url } = await serve(({ url, headers }, response) => {
      if (headers['x-key'] !== auth.key) return void response.writeHead(401).end();
      return url.pathname === '/docs'
        ? void response.writeHead(301, { location: '/docs/' }).end()
        : document;
    });
    const settings = { openapi: `${url}/docs`, baseUrl: `${url}/api` };
    expect((await connect({ ...settings, auth })).connector.operations).toHaveLength(3);
    await expect(connect(settings)).rejects.toThrow("HTTP 401. Check the connector's `auth`");
  });

  it('does not take them to another origin', async () => {
    const elsewhere = await serve(() => document);
    const { url } = await serve(
      (_, response) => void response.writeHead(302, { location: elsewhere.url }).end(),
    );
    for (const openapi of [url, elsewhere.url]) await connect({ openapi, baseUrl: url, auth });
    expect(elsewhere.requests.map(({ headers }) => headers['x-key'])).toEqual([
      undefined,
      undefined,
    ]);
  });
});
