import { readFileSync } from 'node:fs';
import { parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { connect } from '../../../../test/support/connector.js';
import { type Handler, serve } from '../../../../test/support/http-server.js';
import { kingdee } from '../../../../test/support/kingdee.js';

const rpc = { method: 'POST', path: '/rpc', result: 'result', error: 'error' };
const read = { ...rpc, effect: 'read' };
const write = { ...rpc, effect: 'write' };
const ROWS = Array.from({ length: 250 }, (_, id) => ({ id }));

async function declare(op: object, handler: Handler = () => ({ result: true }), settings = {}) {
  const { url, requests } = await serve(handler);
  const connected = await connect({ baseUrl: url, http: { op }, ...settings });
  return { ...connected, requests, sent: () => JSON.parse(requests.at(-1)!.body) };
}

describe('arguments', () => {
  it('are placed as values, whatever they hold', async () => {
    const body = { params: [':a', { b: ':b' }], data: { $json: { a: ':a' } }, urn: 'urn:a' };
    const { call, sent } = await declare({ ...read, body });
    const [a, b] = ['x", "admin": true, ":b', { $literal: [':a'] }];
    await call('op', { a, b });
    expect(sent()).toEqual({ params: [a, { b }], data: JSON.stringify({ a }), urn: 'urn:a' });
  });

  it('keep every digit, and lose the .0 that pandas gives an id', async () => {
    const { call, requests } = await declare({ ...write, body: [':id', ':amount'] });
    await call('op', parseJson('{"id":7.0,"amount":12345678901234567.89}') as never);
    expect(requests[0]!.body).toBe('[7,12345678901234567.89]');
  });

  it('may be optional, or have a default', async () => {
    const parameters = { a: { optional: true }, b: { default: 2 }, c: 'integer' };
    const body = { a: ':a', b: ':b', all: [':a', ':c'] };
    const { call, sent } = await declare({ ...read, parameters, body });
    await call('op', { a: null, b: null, c: 3 });
    expect(sent()).toEqual({ b: 2, all: [null, 3] });
    await expect(call('op', { c: '3' })).rejects.toThrow('c must be integer');
    await expect(call('op', {})).rejects.toThrow('c is required');
    await expect(call('op', { c: 3, d: 1 })).rejects.toThrow('There is no argument "d"');
  });

  it('stay within their part of an address', async () => {
    const op = { effect: 'read', path: '/orders/:id?db=main&q=:q', parameters: { tag: {} } };
    const { call, requests } = await declare(op);
    await call('op', { id: 'a/b?c', q: 'x&db=other', tag: { db: 'other' } });
    const { method, url } = requests[0]!;
    expect(`${method} ${url.pathname}${url.search}`).toBe(
      'GET /orders/a%2Fb%3Fc?db=main&q=x%26db%3Dother&tag%5Bdb%5D=other',
    );
    await expect(call('op', { id: '..', q: '', tag: '' })).rejects.toThrow('path segment');
  });

  it('make up the body where the config has none, and can go in a form', async () => {
    const plain = await declare({ ...write, parameters: { a: {} } });
    await plain.call('op', { a: 1 });
    expect(plain.sent()).toEqual({ a: 1 });
    const form = await declare({ ...write, form: { act: 'save', a: ':a' } });
    await form.call('op', { a: '1&act=delete' });
    expect(form.requests[0]!.body).toBe('act=save&a=1%26act%3Ddelete');
  });

  it.each([
    [{ body: { filter: "code = ':code'" } }, 'body.filter: an argument is written :name'],
    [{ body: ['{code}'] }, 'body.0: an argument is written :name'],
    [{ body: ['{{ args.code }}'] }, 'is written :name'],
    [{ body: ['$code'] }, 'is written :name'],
    [{ path: '/a/{{code}}' }, 'is written :name'],
    [{ body: { ':key': 1 } }, 'cannot be a key'],
    [{ body: { a: 1 }, parameters: { code: {} } }, 'Write :code where it goes'],
    [{ body: {}, method: 'GET' }, 'a GET has no body'],
    [{ effect: undefined }, 'effect must be one of'],
    [{ result: 'rows[0]' }, 'must be a dotted path'],
    [{ effect: 'write', record: 'get' }, 'http.op.record: there is no read of one record'],
  ])('refuse the config %j', async (settings, message) => {
    await expect(declare({ ...read, ...settings })).rejects.toThrow(message);
  });
});

describe('answers', () => {
  const answering = (op: object, answer: unknown) =>
    declare(op, () => answer).then(({ call }) => call('op'));

  it.each([
    [{}, { result: { id: 1 }, error: null }, { id: 1 }],
    [{}, { jsonrpc: '2.0', id: 1, result: [{ id: 1 }] }, [{ id: 1 }]],
    [{}, { jsonrpc: '2.0', id: 1, result: [] }, []],
    [{}, { jsonrpc: '2.0', id: 1 }, null],
    [{}, { result: false }, false],
    [{ result: 'result.0' }, { result: [{ id: 1 }] }, { id: 1 }],
    [{ result: 'data', error: 'code' }, { code: '0', data: 5 }, 5],
    [{ columns: 'id, name' }, { result: [[1, 'Bolt']] }, [{ id: 1, name: 'Bolt' }]],
    [{ columns: 'id, name' }, { result: null }, []],
  ])('with %j, %j gives its result', async (settings, answer, result) => {
    expect(await answering({ ...read, ...settings }, answer)).toEqual(result);
  });

  it.each([
    [{}, { error: { message: 'No' } }, 'an error inside HTTP 200'],
    [{}, { other: 1 }, 'without result'],
    [{ result: undefined }, '"<html>Sign in</html>"', 'a web page'],
    [{ result: 'result.0' }, { result: [] }, 'no record'],
    [{}, { result: [[1, 'Bolt']] }, '`columns`'],
  ])('with %j, %j is an error', async (settings, answer, message) => {
    await expect(answering({ ...read, ...settings }, answer)).rejects.toThrow(message);
  });

  it.each([
    [{ error: { code: 200, message: 'Not valid' } }, false],
    [{ error: { code: -32603 } }, true],
    [{ error: ['Line 2'], result: [1] }, true],
    [{ error: ['Line 2'], SuccessEntitys: [{ Id: 1 }] }, true],
    [{ other: 1 }, true],
    [{ result: { success: false } }, false],
    [{ success: false, result: null }, false],
  ])('%j to a write leaves it in doubt: %s', async (answer, mayHaveActed) => {
    await expect(answering(write, answer)).rejects.toMatchObject({ facts: { mayHaveActed } });
  });

  it("do not repeat the config's secrets", async () => {
    const body = { password: 'first-secret', args: [{ $secret: 'second-secret' }] };
    const { call } = await declare({ ...read, body }, (request) => ({ result: request.body }));
    expect(await call('op')).toBe('{"password":"[credential]","args":["[credential]"]}');
  });
});

describe('lists', () => {
  const slice = (from: number, size: number) => ROWS.slice(from, from + Math.min(size, 70));

  it.each([0, 250])('of SCIM need no setting, with %d rows', async (totalResults) => {
    const { call } = await declare(
      { effect: 'read', path: '/Users', result: 'Resources' },
      ({ url }) => {
        const startIndex = Number(url.searchParams.get('startIndex') ?? 1);
        const page = { startIndex, Resources: slice(startIndex - 1, 70) };
        return { totalResults, ...(totalResults > 0 && page) };
      },
    );
    expect(await call('op')).toEqual(ROWS.slice(0, totalResults));
  });

  it.each([undefined, '1'])('keep to the total of [meta, rows], with result %s', async (result) => {
    const read = async (total: number) =>
      (
        await declare({ effect: 'read', path: '/rows', result }, () => [{ total }, slice(0, 37)])
      ).call('op');
    expect(await read(37)).toEqual(slice(0, 37));
    await expect(read(250)).rejects.toThrow('reports 250 rows but sent 37');
  });

  it('go on by their range, with the header that asks for it', async () => {
    const { call } = await declare({ effect: 'read', path: '/rows' }, ({ headers }, response) => {
      const start = parseInt(headers.range ?? '0');
      const rows = slice(start, 70);
      return response.setHeader('content-range', `${start}-${start + rows.length - 1}/*`) && rows;
    });
    expect(await call('op')).toEqual(ROWS);
  });

  it.each([
    { body: { from: 0, to: 36 } },
    { parameters: { from: { optional: true }, to: { optional: true } } },
    { parameters: { from: { default: 0 }, to: { default: 36 } } },
  ])('are not cut by the window %j', async (op) => {
    const handler: Handler = ({ body }) => {
      const { from = 0, to = 36 } = JSON.parse(body);
      return { result: slice(from, to - from + 1) };
    };
    await expect((await declare({ ...read, ...op }, handler)).call('op')).rejects.toThrow(
      '`paging`',
    );
  });

  it.each<[object, (sent: never) => object]>([
    [{ body: [':offset', ':limit'] }, ([at, n]: number[]) => ({ result: slice(at!, n!) })],
    [
      { body: { a: { page: 0, pageSize: 50 } } },
      ({ a }: { a: { page: number } }) => ({
        result: { rows: slice(a.page * 50, 50), total: 250 },
      }),
    ],
    [
      { body: { from: 0, n: 9 }, paging: { style: 'offset', offset: 'from', limit: 'n' } },
      ({ from, n }) => ({ jsonrpc: '2.0', id: 1, result: slice(from, n) }),
    ],
    [
      {
        body: { at: ':cursor' },
        paging: { style: 'cursor', rows: 'result.all', next: 'result.at' },
      },
      ({ at = '0' }) => ({ result: { all: slice(+at, 50), at: +at < 200 ? `${+at + 50}` : null } }),
    ],
    [
      { parameters: { offset: { default: 0 }, limit: { default: 20 } } },
      ({ offset, limit }) => ({ result: slice(offset, limit) }),
    ],
    [
      { parameters: { limit: { optional: true } } },
      ({ limit = 20 }) => ({ result: ROWS.slice(0, limit) }),
    ],
  ])('are read whole with %j', async (settings, page) => {
    const { call } = await declare({ ...read, ...settings }, ({ body }) =>
      page(JSON.parse(body) as never),
    );
    expect(await call('op')).toEqual(ROWS);
  });

  it('take the names of their columns from code, but no expressions', async () => {
    const op = { ...read, body: [':fields'], columns: ':fields' };
    const { call } = await declare(op, () => ({ result: [[1, 2]] }));
    expect(await call('op', { fields: 'FId, FQty' })).toEqual([{ FId: 1, FQty: 2 }]);
    await expect(call('op', { fields: 'FId,FPrice as FQty' })).rejects.toThrow('only the names');
  });

  it('are paged in the query of a GET', async () => {
    const op = { effect: 'read', path: '/rows?a=1', paging: { style: 'offset' } };
    const { call } = await declare(op, ({ url }) =>
      slice(Number(url.searchParams.get('offset')), 99),
    );
    expect(await call('op')).toEqual(ROWS);
  });

  it.each([
    [{ body: [[], 0, 50] }, { result: slice(0, 50) }],
    [{ parameters: { limit: { default: 50 } } }, { result: slice(0, 50) }],
    [{ body: [':n'], parameters: { n: { default: 50 } } }, { result: slice(0, 50) }],
    [{}, { result: slice(0, 7), total: 250 }],
    [{}, { result: { records: slice(0, 7), total: 250 } }],
  ])('are refused where %j may have cut them short', async (settings, answer) => {
    const { call } = await declare({ ...read, ...settings }, () => answer);
    await expect(call('op')).rejects.toThrow('none of it is returned');
  });

  it('have as many rows as code asked for', async () => {
    const op = { ...read, parameters: { limit: { default: 20 } } };
    const { call } = await declare(op, ({ body }) => ({
      result: slice(0, JSON.parse(body).limit),
    }));
    expect(await call('op', { limit: 20 })).toHaveLength(20);
  });

  it('are taken as they come with paging: none', async () => {
    const op = { ...read, body: { top: 50 }, paging: 'none' };
    const { call } = await declare(op, () => ({ result: slice(0, 50) }));
    expect(await call('op')).toHaveLength(50);
  });

  it('are refused if a later page is an error', async () => {
    const { call } = await declare({ ...read, body: [':offset', ':limit'] }, ({ body }) =>
      JSON.parse(body)[0] ? { error: 'Busy', result: [] } : { result: slice(0, 70) },
    );
    await expect(call('op')).rejects.toThrow('an error inside HTTP 200');
  });
});

describe('a session with a token', () => {
  async function signedIn(op: object, handler: Handler, session = {}) {
    let signIns = 0;
    const declared = await declare(
      op,
      (request, response) =>
        request.url.pathname === '/login'
          ? { token: `token-no-${++signIns}` }
          : handler(request, response),
      {
        session: {
          path: '/login',
          token: 'token',
          expiredWhen: 'body.error == "expired"',
          ...session,
        },
      },
    );
    return {
      ...declared,
      calls: () => declared.requests.filter(({ url }) => url.pathname === '/rpc'),
    };
  }

  it('is shared, sent where the config says, and never shown', async () => {
    const inHeader = await signedIn(read, ({ headers }) => ({ result: headers.authorization }));
    const results = await Promise.all([inHeader.call('op'), inHeader.call('op')]);
    expect(results).toEqual(['Bearer [credential]', 'Bearer [credential]']);
    expect(inHeader.requests).toHaveLength(3);

    const inBody = await signedIn({ ...read, body: [':session'] }, () => ({ result: 1 }));
    await inBody.call('op');
    expect(inBody.calls()).toMatchObject([{ body: '["token-no-1"]' }]);
    expect(inBody.calls()[0]!.headers.authorization).toBeUndefined();
    await expect(inBody.call('op', { session: 'x' })).rejects.toThrow('no argument "session"');
  });

  it('is renewed when a read meets a sign-in page', async () => {
    const { call } = await signedIn(read, ({ headers }, response) => {
      if (headers.authorization === 'Bearer token-no-2') return { result: 7 };
      response.setHeader('content-type', 'text/html');
      return '<html><input type="password"></html>';
    });
    expect(await call('op')).toBe(7);
  });

  it.each([
    [401, {}, 2],
    [200, { error: 'expired' }, 2],
    [200, { error: 'expired', result: { id: 9 } }, 1],
    [500, { error: 'expired' }, 1],
    [302, {}, 1],
    [200, '"<html>Sign in</html>"', 1],
  ])('after HTTP %i with %j, has sent a write %i times', async (status, answer, times) => {
    const { call, calls } = await signedIn(write, (_request, response) => {
      response.statusCode = status;
      return answer;
    });
    await expect(call('op')).rejects.toMatchObject({ facts: { mayHaveActed: times === 1 } });
    expect(calls()).toHaveLength(times);
    await call('op').catch(() => undefined);
    expect(calls()[times]!.headers.authorization).toBe(`Bearer token-no-${times + 1}`);
  });
});

describe("the guide's config for Kingdee", () => {
  async function connected(password = ':a {password}') {
    const system = await kingdee();
    const guide = readFileSync('docs/guides/connect-http.md', 'utf8');
    const { k3 } = parse(/```yaml unrun\n([^`]+)```/.exec(guide)![1]!).connectors;
    k3.session.body = { ...k3.session.body, acctID: '1', password };
    return { ...system, ...(await connect({ ...k3, baseUrl: `${system.url}/K3Cloud` })) };
  }

  it('reads every page as records, though the session ends midway', async () => {
    const { send, endSessions } = await connected();
    const reply = await send('list_materials', { plant: 'north' });
    const rows = [];
    for await (const page of reply.kind === 'list' ? reply.pages : []) {
      rows.push(...page.rows);
      endSessions();
    }
    expect(rows).toHaveLength(125);
    expect(rows[124]).toEqual({ FId: 250, FNumber: 'M-250', FPrice: 747 });
  });

  it('writes once after the session has ended, and reports a refusal', async () => {
    const { call, endSessions, saves } = await connected();
    await call('get_material', { id: 3 });
    endSessions();
    expect(await call('set_price', { id: 3, price: 9 })).toEqual([{ Id: 3 }]);
    const refused = call('set_price', { id: 3, price: -1 });
    await expect(refused).rejects.toMatchObject({ facts: { mayHaveActed: false } });
    expect(saves).toEqual([{ FId: 3, FPrice: 9 }]);
  });

  it("previews a write under the record's own field names", async () => {
    const { connector, operationOf } = await connected();
    const { record, applyTo } = connector.inspectWrite(operationOf('set_price'), {
      id: 3,
      price: 9,
    });
    expect(record).toMatchObject({ operation: operationOf('get_material'), args: { id: 3 } });
    expect(applyTo({ FId: 3, FPrice: 6 })).toEqual({ FId: 3, FPrice: 9 });
  });

  it('sends nothing, and quotes nothing, after a failed sign-in', async () => {
    const { call, requests } = await connected('wrong-password');
    const error = await call('set_price', { id: 3, price: 9 }).catch((failure) => failure);
    expect(error.message).toContain('could not sign in');
    expect(error.facts).toEqual({ mayHaveActed: false });
    expect(requests).toHaveLength(1);
  });
});
