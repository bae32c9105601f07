import type { JsonObject } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { connectorFor } from '../../../../test/support/connector.js';

const text = { type: 'string' };
const jsonBody = (schema: object) => ({
  required: true,
  content: { 'application/json': { schema } },
});

describe('names', () => {
  it('that clash each reach their own route, whatever their order', async () => {
    const entries = ['get-stock', 'get_stock', 'get.stock'].map((operationId, n) => [
      `/s${n}`,
      { get: { operationId } },
    ]);
    for (const order of [entries, entries.toReversed()]) {
      const { call, requests } = await connectorFor({ paths: Object.fromEntries(order) });
      for (const name of ['get_stock__get_s0', 'get_stock', 'get_stock__get_s2']) await call(name);
      expect(requests.map(({ url }) => url.pathname)).toEqual(['/api/s0', '/api/s1', '/api/s2']);
    }
  });

  it('that cannot be told apart are both skipped', async () => {
    const paths = { '/a-b': { get: { operationId: 'x' } }, '/a_b': { get: { operationId: 'x' } } };
    const { connector } = await connectorFor({ paths });
    expect(connector.operations).toEqual([]);
    expect(connector.skipped).toEqual([
      'erp.x__get_a_b (GET /a-b): GET /a_b would have the same name',
      'erp.x__get_a_b (GET /a_b): GET /a-b would have the same name',
    ]);
  });

  it('come from the route where there is no id; a bad operation does not stop the rest', async () => {
    const { connector } = await connectorFor({
      paths: {
        '/sites/{id}': {
          get: {},
          delete: { operationId: 'DeleteHTTPSite' },
          put: { parameters: [{ $ref: '#/gone' }] },
        },
      },
    });
    expect(connector.operations.map(({ name, effect }) => `${effect} ${name}`)).toEqual([
      'read erp.get_sites_by_id',
      'write erp.delete_http_site',
    ]);
    expect(connector.skipped).toEqual([
      'erp.put_sites_by_id (PUT /sites/{id}): #/gone is not in this document',
    ]);
  });
});

describe('arguments', () => {
  const document = {
    components: {
      schemas: {
        Site: {
          type: 'object',
          required: ['code', 'id'],
          properties: {
            id: { readOnly: true },
            code: text,
            name: { ...text, nullable: true },
            parent: { $ref: '#/components/schemas/Site' },
          },
        },
      },
    },
    paths: {
      '/sites/{code}': {
        parameters: [{ name: 'code', in: 'path', schema: text }],
        put: {
          operationId: 'put_site',
          requestBody: jsonBody({ $ref: '#/components/schemas/Site' }),
        },
        get: {
          operationId: 'get_site',
          parameters: [
            {
              name: '$select',
              in: 'query',
              explode: false,
              schema: { type: 'array', items: text },
            },
            { name: 'tag', in: 'query', schema: { type: 'array', items: text } },
            { name: 'Authorization', in: 'header', schema: text },
            { name: 'X-Note', in: 'header', schema: text },
          ],
        },
      },
      '/batch': {
        post: {
          operationId: 'batch',
          requestBody: jsonBody({ type: 'array', items: { type: 'integer' } }),
        },
      },
      '/mail': {
        post: { operationId: 'mail', requestBody: jsonBody({ properties: { body: text } }) },
      },
    },
  };

  it.each<[string, JsonObject, string, string]>([
    ['put_site', { code: 'A', body: { code: 'B' } }, '/api/sites/A', '{"code":"B"}'],
    ['put_site', { code: 'A', name: null }, '/api/sites/A', '{"name":null,"code":"A"}'],
    ['put_site', { code: 'A', parent: null }, '/api/sites/A', '{"code":"A"}'],
    ['mail', { body: null }, '/api/mail', '{}'],
    ['batch', { body: [1, 2] }, '/api/batch', '[1,2]'],
    ['mail', { body: 'Hello' }, '/api/mail', '{"body":"Hello"}'],
    [
      'get_site',
      { code: '北/?#', select: ['a', 'b'], tag: ['x&', 'y'] },
      '/api/sites/%E5%8C%97%2F%3F%23?%24select=a%2Cb&tag=x%26&tag=y',
      '',
    ],
    ['get_site', { code: 'A', tag: null }, '/api/sites/A', ''],
  ])('of %s(%j) are sent where they belong', async (name, args, path, body) => {
    const { call, requests } = await connectorFor(document);
    await call(name, args);
    expect(requests.map(({ url, body }) => [url.pathname + url.search, body])).toEqual([
      [path, body],
    ]);
  });

  it.each<[string, JsonObject, string]>([
    ['get_site', { code: '..' }, 'path segment'],
    ['get_site', { code: '../admin' }, 'path segment'],
    ['get_site', { code: '' }, 'cannot be empty'],
    ['get_site', { code: 'A', tag: [] }, 'would drop the filter'],
    ['get_site', { code: 'A', Authorization: 'x' }, 'no argument "Authorization"'],
    ['get_site', { code: 'A', x_note: 'a\r\nb: c' }, 'plain ASCII'],
    ['put_site', { code: 'A', parent: { id: 1, code: 7 } }, 'parent.code must be string'],
    ['put_site', { code: 'A', name: 'x', body: {} }, 'not both'],
    ['batch', { body: ['x'] }, 'must be integer'],
  ])('of %s(%j) are refused unsent', async (name, args, message) => {
    const { call, requests } = await connectorFor(document);
    await expect(call(name, args)).rejects.toMatchObject({
      code: 'invalid_arguments',
      message: expect.stringContaining(message),
    });
    expect(requests).toEqual([]);
  });
});
