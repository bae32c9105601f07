import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { connect, connectorFor } from '../../../../test/support/connector.js';
import { deadUrl, serve } from '../../../../test/support/http-server.js';
import { scratchDir, scratchFile } from '../../../../test/support/scratch.js';
import { readDocument } from './read-document.js';

async function load(text: string) {
  const { url, requests } = await serve(() => ({}));
  return { ...(await connect({ openapi: scratchFile('api.yaml', text), baseUrl: url })), requests };
}

describe('a description', () => {
  const swagger = `
swagger: 2.0
host: erp.invalid
basePath: /v1
parameters:
  Order: { name: order, in: body, required: true, schema: { $ref: '#/definitions/Order' } }
  Scan: { name: scan, in: formData, type: file }
definitions:
  Order:
    properties:
      day: { type: string, enum: [2026-03-09] }
      total: { type: number, format: decimal }
      parts: { type: array, items: { $ref: '#/definitions/Order' } }
paths:
  /orders:
    x-owner: sales
    put:
      parameters: [$ref: '#/parameters/Order']
      responses: { 200: { schema: { $ref: '#/definitions/Order' } } }
    post:
      parameters: [$ref: '#/parameters/Scan', { name: note, in: formData, type: string }]
    head: {}
`;

  it('in Swagger 2.0 keeps bodies that it gives by reference, and dates as they are written', async () => {
    const { call, connector, operationOf, requests } = await load(swagger);
    await call('put_orders', { day: '2026-03-09' });
    expect(requests[0]!.body).toBe('{"day":"2026-03-09"}');
    expect(operationOf('post_orders').parameters.map(({ type }) => type)).toEqual(['File', 'str']);
    expect(operationOf('put_orders').returns.decimals!.slice(0, 3)).toEqual([
      'total',
      'parts.total',
      'parts.parts.total',
    ]);
    expect(connector.skipped).toEqual(['erp (HEAD /orders): this method returns no data']);
  });

  it('that names no scheme is reached over HTTPS', async () => {
    expect((await readDocument(scratchFile('a.yaml', swagger))).serverUrl).toBe(
      'https://erp.invalid/v1',
    );
  });

  const files: Record<string, string> = {
    '/api.yaml': `
openapi: 3.0
paths:
  /a: { $ref: 'parts/a.yaml' }
  /b: { get: { parameters: [$ref: 'gone.yaml#/p'] } }
  /c: { get: { parameters: [$ref: 'ELSEWHERE/p.yaml'] } }
components: { schemas: { Id: { type: integer, nullable: true } } }`,
    '/parts/a.yaml': `
get: { parameters: [$ref: '#/x-own'] }
x-own: { name: id, in: query, schema: { $ref: '../api.yaml#/components/schemas/Id' } }`,
  };

  it.each(['files', 'addresses'])('may be spread over %s, but not over hosts', async (kind) => {
    const elsewhere = await serve(() => ({ name: 'p', in: 'query' }));
    const textOf = (path: string) => files[path]?.replace('ELSEWHERE', elsewhere.url);
    const server = await serve(
      ({ url }, response) => textOf(url.pathname) ?? void response.writeHead(404).end(),
    );
    const folder = scratchDir();
    for (const path of Object.keys(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), textOf(path)!);
    }

    const openapi = `${kind === 'files' ? folder : server.url}/api.yaml`;
    const { connector } = await connect({ openapi, baseUrl: await deadUrl() });
    expect(connector.operations).toMatchObject([
      { name: 'erp.get_a', parameters: [{ name: 'id', type: 'int|None' }] },
    ]);
    expect(connector.skipped).toEqual([
      expect.stringMatching(/^erp.get_b .*gone.yaml\/p is not in this document/),
      expect.stringMatching(/^erp.get_c .*p.yaml is not in this document/),
    ]);
    expect(elsewhere.requests).toEqual([]);
  });

  it.each([
    ['', 'the input is empty'],
    ['<html>Sign in</html>', 'it is not an OpenAPI document'],
    ['openapi: 3.0.0\npaths:\n  /a: [\n}', 'it is neither JSON nor YAML: line 4'],
    ['swagger: "1.2"\npaths: {}', 'OpenAPI 1.2 is not supported'],
    ['openapi: 3.0.0\npaths: &p { /a: *p }', 'does a YAML alias contain itself?'],
  ])('%j is refused: %s', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
  });
});

describe('config', () => {
  const row = { properties: { id: { type: 'integer' }, total: { type: 'number' } } };
  const json = (schema: object) => ({ content: { 'application/json': { schema } } });
  const paths = {
    '/search': {
      post: {
        operationId: 'search',
        requestBody: json({
          required: ['offset'],
          properties: { q: {}, offset: { type: 'integer' }, limit: {} },
        }),
        responses: {
          200: json({
            properties: { code: {}, data: { properties: { list: { items: row }, total: {} } } },
          }),
        },
      },
    },
    '/orders/{id}': {
      get: { operationId: 'getOrder' },
      patch: { operationId: 'patchOrder' },
      delete: { operationId: 'deleteOrder' },
    },
  };

  it('makes a POST a read, which is then paged through its body', async () => {
    const rows = [{ id: 1 }, { id: 2 }, { id: 3 }];
    const search = {
      name: 'find_orders',
      effect: 'read',
      summary: 'Finds orders',
      decimals: ['total'],
    };
    const { call, operationOf, requests } = await connectorFor(
      { paths },
      ({ body }) => ({
        code: 0,
        data: { total: 3, list: rows.slice(JSON.parse(body).offset).slice(0, 2) },
      }),
      { operations: { search }, glossary: { order: 'A purchase' } },
    );
    expect(await call('find_orders', { q: 'bolt' })).toEqual(rows);
    expect(requests.map(({ url, body }) => url.search + body)).toEqual([
      '{"q":"bolt","limit":100,"offset":0}',
      '{"q":"bolt","limit":100,"offset":1}',
    ]);
    expect(operationOf('find_orders')).toMatchObject({
      summary: 'Finds orders',
      parameters: [{ name: 'q' }],
      returns: { list: true, paths: ['id', 'total'], decimals: ['total'] },
      glossary: { order: 'A purchase' },
    });
  });

  it('hides operations, and a renamed read still shows the record of a write', async () => {
    const operations = { get_order: { name: 'order', hide: false }, patch_order: { hide: false } };
    const { connector, operationOf } = await connectorFor({ paths }, undefined, {
      hide: ['*'],
      operations,
    });
    expect(connector.operations.map(({ name }) => name)).toEqual(['erp.order', 'erp.patch_order']);
    expect(connector.inspectWrite(operationOf('patch_order'), { id: 1 }).record).toMatchObject({
      operation: operationOf('order'),
      args: { id: 1 },
    });
  });

  it.each([
    [
      { operations: { delete_ordr: { hide: true } } },
      'no such operation. Did you mean "delete_order"?',
    ],
    [{ hide: ['remove_*'] }, 'hide: remove_* matches no operation'],
    [{ operations: { search: { name: 'get_order' } } }, 'two would be named get_order'],
    [{ fixed: { idd: 1 } }, 'fixed: there is no parameter idd. Did you mean "id"?'],
    [{ operations: { search: { paging: { style: 'ofset' } } } }, 'operations.search.paging.style'],
  ])('%j is refused', async (settings, message) => {
    await expect(connectorFor({ paths }, undefined, settings)).rejects.toThrow(message);
  });
});
