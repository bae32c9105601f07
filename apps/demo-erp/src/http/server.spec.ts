import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { validate } from '@scalar/openapi-parser';
import { ErpClient } from '../../test/erp-client.js';

describe('the server', () => {
  let erp: ErpClient;
  beforeAll(async () => {
    erp = await ErpClient.start();
  });
  afterAll(() => erp.close());

  it('publishes a valid OpenAPI document of everything but the ledger', async () => {
    const { text } = await erp.send('/openapi.json');
    const ids = [...text.matchAll(/"operationId":"(\w+)"/g)].map(([, id]) => id);

    expect(await validate(text)).toMatchObject({ valid: true, version: '3.1' });
    expect(ids.sort()).toEqual([
      'add_note',
      'create_order',
      'get_inspections',
      'get_notes',
      'get_order',
      'get_orders',
      'get_supplier',
      'get_suppliers',
      'query_inventory',
      'update_order',
    ]);
  });

  it.each([
    ['', 100],
    ['?limit=5000', 1000],
    ['?offset=19990', 10],
    ['?offset=50000', 0],
  ])('pages /orders%s to %i rows', async (query, length) => {
    const { body } = await erp.send(`/orders${query}`);
    expect([body.results.length, body.total]).toEqual([length, 20_000]);
  });

  it.each([
    ['/orders?state=pending', 400, 'Unknown query parameter "state". Known: status, days,'],
    ['/orders/7?verbose=1', 400, 'Unknown query parameter "verbose". Known: none.'],
    ['/orders?status=open', 400, '"pending"|"approved"'],
    ['/orders?days=', 400, '"days" is wrong. Expected a whole number.'],
    ['/orders?days=1&days=2', 400, '"days"'],
    ['/orders?limit=0', 400, '"limit"'],
    ['/orders/seven', 400, 'path parameter "id"'],
    ['/orders/%E0', 400, 'not a valid url'],
    ['/orders/9007199254740993', 404, 'There is no order 9007199254740993.'],
    ['/invoices', 404, 'There is no GET /invoices.'],
  ])('refuses GET %s', async (path, status, cause) => {
    const { body } = await erp.send(path);
    expect(body).toMatchObject({ status, detail: expect.stringContaining(cause) });
  });

  it.each([
    ['{"status":', 'not valid JSON'],
    ['[]', 'must be a JSON object'],
    ['{}', 'Give at least one field to change.'],
    ['{"colour":"red"}', 'Unknown body field "colour"'],
    ['{"quantity":0}', 'body field "quantity"'],
  ])('refuses the body %s', async (body, cause) => {
    const answer = await erp.send('/orders/7', { method: 'PATCH', body });
    expect(answer.body).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
  });
});
