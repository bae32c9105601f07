import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { makeCertificates } from '../../../../test/support/certificates.js';
import { configWithConnector, connect, thingsAt } from '../../../../test/support/connector.js';
import { type Handler, serve } from '../../../../test/support/http-server.js';
import { atEnd } from '../../../../test/support/scratch.js';

const echo: Handler = ({ headers, url }) => ({ headers, query: url.search });

async function system(settings: object, handler = echo, parameters: object[] = []) {
  const { url, requests } = await serve(handler);
  return { requests, ...(await connect({ ...thingsAt(url, parameters), ...settings })) };
}

describe('fixed credentials', () => {
  it.each([
    [{ type: 'apiKey', key: 'key+1/secret\n' }, 'x-api-key', 'key+1/secret', '[credential]'],
    [{ type: 'apiKey', key: 'abc', header: 'Token' }, 'token', 'abc', '[credential]'],
    [{ type: 'bearer', token: 'abc' }, 'authorization', 'Bearer abc', '[credential]'],
    [
      { type: 'basic', username: 'Aladdin', password: 'open sesame' },
      'authorization',
      'Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==',
      'Basic [credential]',
    ],
  ])('sends %j, and hides its echo', async (auth, header, sent, seen) => {
    const { call, requests } = await system({ auth });
    expect(await call('get_thing')).toMatchObject({ headers: { [header]: seen } });
    expect(requests[0]!.headers[header]).toBe(sent);
  });

  it('puts a key in the query, where code cannot replace it', async () => {
    const auth = { type: 'apiKey', key: 'key+1/secret', query: 'api_key' };
    const { call, requests } = await system({ auth }, echo, [{ name: 'api_key', in: 'query' }]);
    expect(await call('get_thing')).toMatchObject({ query: '?api_key=[credential]' });
    expect(requests[0]!.url.searchParams.getAll('api_key')).toEqual(['key+1/secret']);
    await expect(call('get_thing', { api_key: 'x' })).rejects.toThrow('no argument "api_key"');
  });

  it('keeps a header of the host out of the signature and the answer, but not a version', async () => {
    const headers = { 'Xero-Tenant-Id': 'org-1234-5678', 'Api-Version': '2024-01-01' };
    const declared = [{ name: 'xero-tenant-id', in: 'header', required: true }];
    const { call, requests, operationOf } = await system({ headers }, echo, declared);
    expect(operationOf('get_thing').parameters).toEqual([]);
    expect(await call('get_thing')).toMatchObject({
      headers: { 'xero-tenant-id': '[credential]', 'api-version': '2024-01-01' },
    });
    expect(requests[0]!.headers['xero-tenant-id']).toBe('org-1234-5678');
  });

  it('finds a secret that JSON escapes, in an error too', async () => {
    const { call } = await system(
      { auth: { type: 'bearer', token: 'ab+cd/efgh' } },
      (_, response) => {
        response.statusCode = 400;
        return String.raw`{"got": "ab\u002Bcd\/efgh"}`;
      },
    );
    await expect(call('get_thing')).rejects.toHaveProperty('facts.body', { got: '[credential]' });
  });

  it('does not follow a redirect', async () => {
    const elsewhere = await serve(() => ({}));
    const { call } = await system({ auth: { type: 'bearer', token: 't' } }, (_, response) => {
      response.writeHead(307, { location: elsewhere.url }).end();
    });
    await expect(call('get_thing')).rejects.toThrow('HTTP 307, a redirect');
    expect(elsewhere.requests).toEqual([]);
  });

  it('refuses two values for one header', async () => {
    const settings = { auth: { type: 'bearer', token: 't' }, headers: { authorization: 'x' } };
    await expect(system(settings)).rejects.toThrow('set authorization more than once');
  });

  it.each([
    [{}, 'needs exactly one of openapi, '],
    [{ openapi: 'a', sql: {} }, 'needs exactly one of openapi, '],
    [{ openapi: 'a', headers: { Host: 'x' } }, 'headers.Host is set by HTTP itself'],
    [{ openapi: 'a', tls: { cert: 'c' } }, 'tls needs both cert and key'],
    [{ openapi: 'a', rateLimit: { requests: 5 } }, 'per is required'],
    [{ sql: { url: 'postgres://bx:a#b@db/erp', queries: { q: 'SELECT 1' } } }, '# as %23'],
    [{ mcp: {} }, 'mcp needs either a url or a command'],
    [{ mcp: { command: 'a' }, headers: { a: 'b' } }, 'only with mcp.url'],
    [{ mcp: { command: 'a' }, baseUrl: 'b' }, 'baseUrl is not a known key'],
  ])('refuses the settings %j', (settings, problem) => {
    expect(() => configWithConnector(settings)).toThrow(problem);
  });
});

describe('client credentials', () => {
  async function oauthSystem(auth: object, lifetime: number | string = 3600) {
    const state = { issued: 0, revoked: 0 };
    const tokens = await serve(() => ({
      access_token: `token-${++state.issued}`,
      expires_in: lifetime,
    }));
    const client = { tokenUrl: tokens.url, clientId: 'bx', clientSecret: 'p@ss:word', ...auth };
    const erp = await system(
      { auth: { type: 'clientCredentials', ...client } },
      ({ headers }, response) => {
        if (headers.authorization === `Bearer token-${state.revoked}`) response.statusCode = 401;
        return {};
      },
    );
    return { ...erp, state, grants: tokens.requests };
  }

  it('gets one token for many calls at once', async () => {
    const { call, grants, requests } = await oauthSystem({ scope: ['a', 'b'] }, '3600');
    await Promise.all([1, 2, 3, 4].map(() => call('get_thing')));
    expect(grants.map(({ body }) => body)).toEqual(['scope=a+b&grant_type=client_credentials']);
    expect(atob(grants[0]!.headers.authorization!.slice(6))).toBe('bx:p%40ss%3Aword');
    expect(requests[3]!.headers.authorization).toBe('Bearer token-1');
  });

  it('can send the secret in the body and the token in another header', async () => {
    const { call, grants, requests } = await oauthSystem({ clientAuth: 'body', header: 'x-token' });
    await call('get_thing');
    expect(new URLSearchParams(grants[0]!.body).get('client_secret')).toBe('p@ss:word');
    expect(requests[0]!.headers['x-token']).toBe('token-1');
  });

  it('replaces a token that has run out', async () => {
    const { call, state } = await oauthSystem({}, 0.000001);
    await call('get_thing');
    await new Promise((resolve) => setTimeout(resolve, 5));
    await call('get_thing');
    expect(state.issued).toBe(2);
  });

  it('replaces a refused token, and repeats a read but not a write', async () => {
    const { call, state, requests } = await oauthSystem({});
    state.revoked = 1;
    await call('get_thing');
    state.revoked = 2;
    await expect(call('put_thing')).rejects.toHaveProperty('facts.status', 401);
    await call('put_thing');
    expect(
      requests.map(({ method, headers }) => `${method} ${headers.authorization!.at(-1)}`),
    ).toEqual(['GET 1', 'GET 2', 'PUT 2', 'PUT 3']);
  });

  it('names a refusal by its code alone, and knows that the write was not sent', async () => {
    const tokens = await serve((_, response) => {
      response.statusCode = 401;
      return { error: 'invalid_client', error_description: 'p@ss:word is wrong' };
    });
    const { call, requests } = await oauthSystem({ tokenUrl: tokens.url });
    await expect(call('put_thing')).rejects.toMatchObject({
      message: 'The token service of the erp system answered HTTP 401 (invalid_client)',
      facts: { mayHaveActed: false },
    });
    expect(requests).toEqual([]);
  });
});

describe('certificates', () => {
  const { file, identity, serverOptions } = makeCertificates();
  let baseUrl: string;

  beforeAll(async () => {
    const server = createServer(serverOptions, ({ socket }, response) => {
      response.end(JSON.stringify((socket as TLSSocket).getPeerCertificate().subject));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => server.close());
    baseUrl = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });

  it('trusts a private CA, and shows a client certificate', async () => {
    const { call } = await connect({
      ...thingsAt(baseUrl),
      tls: { ca: file('ca.pem'), ...identity },
    });
    expect(await call('get_thing')).toEqual({ CN: 'client' });
  });

  it('sends nothing to a server that it does not trust', async () => {
    const { call } = await connect({ ...thingsAt(baseUrl), tls: identity });
    await expect(call('put_thing')).rejects.toMatchObject({
      message: expect.stringContaining('certificate'),
      facts: { mayHaveActed: false },
    });
  });

  it.each([
    [{ ca: file('ca.key') }, 'tls.ca is not a PEM certificate'],
    [{ ...identity, key: file('server.key') }, 'tls.cert and tls.key cannot be used'],
    [{ ca: file('absent.pem') }, 'there is no such file'],
  ])('refuses wrong files when it loads', async (tls, problem) => {
    await expect(connect({ ...thingsAt(baseUrl), tls })).rejects.toThrow(problem);
  });
});
