import { type JsonObject, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { connectorFor } from '../../../../test/support/connector.js';

const text = { type: 'string' };
const file = (name: string, content: string, mediaType = 'text/csv') => ({
  $file: { name, mediaType, base64: Buffer.from(content).toString('base64') },
});
const posting = (mediaType: string, schema: object, components = {}) => ({
  components: { schemas: components },
  paths: {
    '/a': { post: { operationId: 'post', requestBody: { content: { [mediaType]: { schema } } } } },
  },
});

async function sent(document: object, args: JsonObject, name = 'post') {
  const { call, requests } = await connectorFor(document);
  await call(name, args);
  return requests[0]!;
}

describe('a body', () => {
  it('is a form, with lists repeated and records in brackets', async () => {
    const document = posting('application/x-www-form-urlencoded', {
      properties: { q: text, tag: {}, meta: {} },
    });
    const { body } = await sent(document, { q: 'a&b=北', tag: ['x', 'y'], meta: { n: 1 } });
    expect([...new URLSearchParams(body)].map((pair) => pair.join(' '))).toEqual([
      'q a&b=北',
      'tag x',
      'tag y',
      'meta[n] 1',
    ]);
  });

  it('is multipart, and a file name cannot add a header or a folder', async () => {
    const files = { type: 'array', items: { ...text, format: 'binary' } };
    const document = posting('multipart/form-data', {
      properties: { files, note: text, meta: { type: 'object' } },
    });
    const args = {
      files: [file('../发票.csv', 'a,b'), file('x"\r\nA: b', '')],
      note: 'hi',
      meta: { n: 1 },
    };
    const { body, headers } = await sent(document, args);

    const form = await new Response(body, {
      headers: { 'content-type': headers['content-type']! },
    }).formData();
    const [first, second] = form.getAll('files') as File[];
    expect([first!.name, first!.type, await first!.text()]).toEqual([
      '发票.csv',
      'text/csv',
      'a,b',
    ]);
    expect([second!.size, form.get('note'), form.get('meta')]).toEqual([0, 'hi', '{"n":1}']);
    expect(body).not.toContain('\r\nA: b');
    expect((await sent(document, args)).body).toBe(body);
  });

  it.each([
    ['application/octet-stream', file('a', 'raw'), 'application/octet-stream'],
    ['text/*', file('a', 'raw'), 'text/csv'],
    ['*/*', file('a', 'raw'), 'text/csv'],
    ['application/xml', 'raw', 'application/xml'],
  ])('declared %s is sent as it is', async (declared, value, type) => {
    const { body, headers } = await sent(posting(declared, {}), { body: value });
    expect([body, headers['content-type']]).toEqual(['raw', type]);
  });

  it.each([
    [{ $file: { name: 'a', mediaType: 'a/b', base64: '!!' } }, 'not base64'],
    [file('a', 'x', 'a/b\r\nHost: x'), 'media type is not valid'],
    [{ a: 1 }, 'must be a file, or text'],
  ])('%j is refused as a file', async (body, message) => {
    await expect(sent(posting('application/pdf', {}), { body })).rejects.toThrow(message);
  });

  it('keeps its own kind of JSON', async () => {
    const { headers } = await sent(posting('application/merge-patch+json', {}), { a: 1 });
    expect(headers['content-type']).toBe('application/merge-patch+json');
  });
});

describe('a value', () => {
  const line = {
    properties: {
      day: { ...text, format: 'date' },
      id: { type: 'integer', format: 'int64' },
      price: { type: 'number', multipleOf: 0.01 },
      exact: { ...text, format: 'decimal' },
      scan: { ...text, format: 'byte' },
      state: { ...text, enum: ['a'], nullable: true },
      code: { ...text, pattern: '^\\p{L}++$' },
    },
  };
  const document = posting('application/json', {
    properties: { lines: { type: 'array', items: line } },
  });

  it.each([
    ['"day":"2026-03-09T00:00:00+09:00"', '"day":"2026-03-09"'],
    ['"day":"2026-03-09T00:00:00.000Z"', '"day":"2026-03-09"'],
    ['"id":7.0', '"id":7'],
    ['"id":9223372036854775807', '"id":9223372036854775807'],
    ['"price":0.070', '"price":0.070'],
    ['"exact":12345678901234567.80', '"exact":"12345678901234567.80"'],
    ['"scan":{"$file":{"name":"a","mediaType":"a/b","base64":"AAE="}}', '"scan":"AAE="'],
    ['"state":null,"code":"é"', '"state":null,"code":"é"'],
  ])('%s is sent as %s', async (given, expected) => {
    const { body } = await sent(document, parseJson(`{"lines":[{${given}}]}`) as JsonObject);
    expect(body).toBe(`{"lines":[{${expected}}]}`);
  });

  it('with a time of day is not cut to a date', async () => {
    const lines = [{ day: '2026-03-08T15:00:00.000Z' }];
    await expect(sent(document, { lines })).rejects.toThrow('lines.0.day must match format "date"');
  });
});

describe('a composed schema', () => {
  const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
  const document = posting(
    'application/json',
    { oneOf: [ref('Card'), ref('Bank')] },
    {
      Base: {
        required: ['id', 'kind'],
        additionalProperties: false,
        properties: { id: { readOnly: true }, kind: text, next: ref('Card') },
      },
      Card: {
        allOf: [
          ref('Base'),
          { properties: { holder: { additionalProperties: false, properties: { name: text } } } },
        ],
      },
      Bank: { allOf: [ref('Base'), { properties: { iban: text } }], required: ['iban'] },
    },
  );

  it('offers the fields of every choice, and takes what fits more than one', async () => {
    const args = { kind: 'a', iban: 'b', next: { kind: 'c' } };
    expect(JSON.parse((await sent(document, args)).body)).toEqual(args);
  });

  it.each<[JsonObject, string]>([
    [{ ibn: 'b' }, 'Did you mean "iban"?'],
    [{ iban: 'b' }, 'kind is required'],
    [{ kind: 'a', holder: { nmae: 'b' } }, 'no field "holder.nmae". Did you mean "name"?'],
  ])('refuses %j', async (args, message) => {
    await expect(sent(document, args)).rejects.toThrow(message);
  });
});

describe('an address', () => {
  const query = (name: string, more = {}) => ({ name, in: 'query', schema: {}, ...more });
  const parameters = [
    query('pipe', { style: 'pipeDelimited' }),
    query('deep', { style: 'deepObject' }),
    query('json', { schema: undefined, content: { 'application/json': {} } }),
    query('flat'),
    query('company'),
    query('page[kind]'),
  ];
  const paths = {
    '/orders/{id}': { get: { operationId: 'order' } },
    '/orders/export': { get: { operationId: 'export' } },
    '/orders/{id}/secrets': { get: { operationId: 'secrets' } },
    "/sites({id})/bins('{code}')": { get: { operationId: 'bin' } },
    '/find?mode=all': { get: { operationId: 'find', parameters } },
  };
  const settings = { hide: ['export'], fixed: { company: 7 } };

  it.each<[string, JsonObject, string]>([
    ['bin', { id: 7, code: "O'Neil')/x" }, "/api/sites(7)/bins('O''Neil'')/x')"],
    [
      'find',
      { pipe: [1, 2], deep: { a: { b: 1 } } },
      '/api/find?mode=all&pipe=1|2&deep[a][b]=1&company=7',
    ],
    [
      'find',
      { json: { a: 'b c' }, flat: { x: 1 }, page_kind: 'k' },
      '/api/find?mode=all&json={"a":"b c"}&x=1&page[kind]=k&company=7',
    ],
  ])('for %s(%j) is %s', async (name, args, expected) => {
    const { call, requests } = await connectorFor({ paths }, undefined, settings);
    await call(name, args);
    expect(decodeURIComponent(requests[0]!.url.pathname + requests[0]!.url.search)).toBe(expected);
  });

  it.each<[string, JsonObject, string]>([
    ['order', { id: 'Export' }, 'path of another operation'],
    ['order', { id: '7/secrets' }, 'path of another operation'],
    ['order', { id: '%2E%2e%2fadmin' }, 'path segment'],
    ['bin', { id: '7)/salaries(1', code: 'a' }, 'must be a plain key'],
    ['find', { company: 8 }, 'filled in for you'],
    ['find', { flat: { Company: 8 } }, 'cannot have the key "Company"'],
  ])('for %s(%j) is refused', async (name, args, message) => {
    const { call, requests } = await connectorFor({ paths }, undefined, settings);
    await expect(call(name, args)).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });

  it('holds any id as one segment, or the id is refused', async () => {
    const { call, requests } = await connectorFor({ paths });
    const unit = fc.constantFrom(...'./\\?#@:%2e; a北\t\ud800');
    const property = fc.asyncProperty(fc.string({ unit, maxLength: 6 }), async (id) => {
      requests.length = 0;
      const outcome = await call('order', { id }).then(
        () => requests[0]!.url.href.split('/').slice(3).map(decodeURIComponent),
        (error) => error.code,
      );
      expect([['api', 'orders', id], 'invalid_arguments']).toContainEqual(outcome);
    });
    await fc.assert(property, { seed: 4, numRuns: 150 });
  });
});

describe('a download', () => {
  const responses = { 200: { content: { 'application/pdf': {} } } };
  const paths = {
    '/docs/{name}': {
      get: { operationId: 'get', responses, parameters: [{ name: 'page', in: 'query' }] },
    },
  };

  it.each([
    ['', '发票.pdf'],
    ['attachment; filename="../../a b.pdf"', 'a b.pdf'],
    ["attachment; filename=x; filename*=UTF-8''%E5%8D%95.pdf", '单.pdf'],
  ])('with the disposition %j is the file %s', async (disposition, name) => {
    const headers = { 'content-type': 'application/pdf', 'content-disposition': disposition };
    const { call, operationOf, requests } = await connectorFor(
      { paths },
      (_request, response) => void response.writeHead(200, headers).end(Buffer.from([255, 0])),
    );
    expect(await call('get', { name: '发票.pdf', page: 2 })).toEqual({
      $file: { name, mediaType: 'application/pdf', base64: '/wA=' },
    });
    expect([operationOf('get').returns.type, requests[0]!.headers.accept]).toEqual([
      'File',
      'application/pdf',
    ]);
  });
});
