import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectorStates } from '@bx/connectors';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
// @ts-expect-error oidc-provider ships no types.
import Provider from 'oidc-provider';
import { connect, thingsAt } from '../support/connector.js';
import { eventually } from '../support/eventually.js';
import { type Handler, serve } from '../support/http-server.js';
import { atEnd } from '../support/scratch.js';
import { startSharedState } from '../support/shared-state.js';

let state: Awaited<ReturnType<typeof startSharedState>>;
let tenants = 0;

beforeAll(async () => {
  // oidc-provider warns that it is set up for development.
  jest.spyOn(console, 'warn').mockReturnValue();
  state = await startSharedState();
});

/** One system, and a way to start any number of proxies in front of it. */
async function system(settings: object, handler: Handler = () => ({})) {
  const { url, requests } = await serve(handler);
  const tenant = `t${++tenants}`;
  const startProxy = async (changes = {}) => {
    const host = await state.newProxy(tenant);
    return { ...host, ...(await connect({ ...thingsAt(url), ...settings, ...changes }, host)) };
  };
  return { requests, startProxy, a: await startProxy(), b: await startProxy() };
}

const codeOf = (call: Promise<unknown>) =>
  call.then(() => 'ok').catch(({ code }) => code as string);

describe('a rate limit', () => {
  it('counts for all proxies, and outlives them and an empty Redis', async () => {
    const rateLimit = [
      { requests: 100, per: '1s' },
      { requests: 5, per: '1h' },
    ];
    const { a, b, requests, startProxy } = await system({ rateLimit });
    const codes = await Promise.all(
      [a, b, a, b, a, b, a, b].map(({ call }) => codeOf(call('get_thing'))),
    );
    expect(codes.filter((code) => code === 'rate_limited')).toHaveLength(3);

    await a.redis.commands.flushall();
    await expect((await startProxy()).call('put_thing')).rejects.toMatchObject({
      message: expect.stringMatching(
        /^The erp connector is at its rate limit. Try again in 3\d{3} s/,
      ),
      facts: { mayHaveActed: false },
    });
    expect(requests).toHaveLength(5);
  });

  it('makes calls wait when their turn is near, and keeps only the latest', async () => {
    const { a, b } = await system({ rateLimit: { requests: 2, per: '200ms' } });
    const startedAt = performance.now();
    await Promise.all([a, b, a, b, a, b].map(({ call }) => call('get_thing')));
    expect(performance.now() - startedAt).toBeGreaterThan(395);
    expect(
      await state.sql(`SELECT 1 FROM connector_requests WHERE tenant = '${a.tenant}'`),
    ).toHaveLength(2);
  });
});

describe('a concurrency cap', () => {
  async function heldSystem(settings: object) {
    const held: ServerResponse[] = [];
    return { held, ...(await system(settings, (_request, response) => void held.push(response))) };
  }

  it('is reached but never passed', async () => {
    let [running, most] = [0, 0];
    const { a, b } = await system({ maxConcurrent: 3 }, async () => {
      most = Math.max(most, ++running);
      await eventually(() => most >= 3);
      await sleep(10);
      running--;
      return {};
    });
    await Promise.all(Array.from({ length: 30 }, (_, i) => (i % 2 ? a : b).call('get_thing')));
    expect(most).toBe(3);
  });

  it("gives a dead proxy's place to another when its lease runs out", async () => {
    const { a, b, held, startProxy } = await heldSystem({ maxConcurrent: 1 });
    const orphan = codeOf(a.call('put_thing'));
    await eventually(() => held.length === 1);
    await a.stop();
    expect(await codeOf((await startProxy({ maxWaitMs: 0 })).call('get_thing'))).toBe(
      'rate_limited',
    );

    const waiting = b.call('get_thing');
    await state.sql(`UPDATE connector_requests SET held_until = held_until - interval '10 s'`);
    await eventually(() => held.length === 2);
    for (const response of held) response.end('{}');
    expect([await waiting, await orphan]).toEqual([{}, 'ok']);
  });

  it('refuses no call that follows another, even without waiting', async () => {
    const { a } = await system({ maxConcurrent: 1, maxWaitMs: 0 });
    for (let count = 0; count < 10; count++) expect(await a.call('get_thing')).toEqual({});
  });

  it('renews the lease of a request that is still running', async () => {
    const { a, held } = await heldSystem({ maxConcurrent: 1 });
    const call = a.call('get_thing');
    await eventually(async () => {
      const renewed = `held_until > started_at + interval '11 s' AND tenant = '${a.tenant}'`;
      return (await state.sql(`SELECT 1 FROM connector_requests WHERE ${renewed}`)).length;
    });
    held[0]!.end('{}');
    expect(await call).toEqual({});
  });

  it('sends no waiting write once its cell has ended or the connector is off', async () => {
    const { a, b, held } = await heldSystem({ maxConcurrent: 1 });
    const running = a.call('get_thing');
    await eventually(() => held.length === 1);
    const cell = new AbortController();
    const first = codeOf(b.call('put_thing'));
    const second = codeOf(b.call('put_thing', {}, { stopWaiting: cell.signal }));

    cell.abort();
    expect(await second).toBe('cancelled');
    await connectorStates.disable(a.db.tenant(a.tenant), 'erp', 'al');
    expect(await first).toBe('connector_disabled');
    held[0]!.end('{}');
    await running;
    expect(held).toHaveLength(1);
  });
});

describe('Retry-After', () => {
  it('holds back the other proxies too, and no other tenant', async () => {
    const { a, b, requests } = await system({}, (_request, response) => {
      response.writeHead(429, { 'retry-after': '600' }).end();
    });
    await expect(a.call('get_thing')).rejects.toHaveProperty('details.retryAfterMs', 600_000);
    await expect(b.call('put_thing')).rejects.toThrow('The erp system asked for a pause');
    expect(requests).toHaveLength(1);
    expect(await (await system({})).a.call('get_thing')).toEqual({});
  });
});

describe('a refresh token', () => {
  /** A real authorization server, which revokes the whole grant when a token is used twice. */
  async function rotatingSystem() {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => server.close());
    const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const client = { client_id: 'bx', client_secret: 's+/:%', redirect_uris: [issuer] };
    const provider = new Provider(issuer, {
      clients: [{ ...client, grant_types: ['authorization_code', 'refresh_token'] }],
      rotateRefreshToken: true,
      findAccount: (_context: unknown, accountId: string) => ({ accountId, claims: () => ({}) }),
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 3600, RefreshToken: 3600, Grant: 3600 },
    });
    server.on('request', provider.callback());
    const issued: string[] = [];
    provider.on('refresh_token.saved', ({ jti }: { jti: string }) => issued.push(jti));

    const newGrant = async () => {
      const [accountId, scope] = ['acme', 'offline_access'];
      const grant = new provider.Grant({ accountId, clientId: 'bx' });
      grant.addOIDCScope(scope);
      const token = {
        accountId,
        scope,
        client: await provider.Client.find('bx'),
        grantId: await grant.save(),
      };
      const refreshToken = await new provider.RefreshToken(token).save();
      const secrets = { clientId: 'bx', clientSecret: client.client_secret, refreshToken };
      return { auth: { type: 'refreshToken', tokenUrl: `${issuer}/token`, ...secrets } };
    };
    const refused = new Set<unknown>();
    const erp = await system(await newGrant(), async ({ headers }, response) => {
      const token = await provider.AccessToken.find(headers.authorization!.slice(7));
      if (!token || refused.has(headers.authorization)) response.statusCode = 401;
      return {};
    });
    const expire = () => refused.add(erp.requests.at(-1)!.headers.authorization);
    return { ...erp, provider, issued, expire, newGrant };
  }

  it('is used once however many proxies need it, and its successor outlives them', async () => {
    const { a, b, issued, expire, startProxy } = await rotatingSystem();
    for (let round = 1; round <= 3; round++) {
      await Promise.all([a, b, a, b].map(({ call }) => call('get_thing')));
      expect(issued).toHaveLength(1 + round);
      expire();
    }
    expect(await (await startProxy()).call('get_thing')).toEqual({});
    expect(issued).toHaveLength(5);

    const [{ stored }] = await state.sql(
      `SELECT string_agg(id || encode(sealed, 'escape'), '') AS stored FROM connector_tokens`,
    );
    expect(issued.filter((token) => stored.includes(token))).toEqual([]);
  });

  it('keeps a successor that Postgres would not take, and stores it later', async () => {
    const { a, b, issued, expire } = await rotatingSystem();
    await state.sql(
      `ALTER TABLE connector_tokens ADD CONSTRAINT refuse CHECK (sealed IS NULL) NOT VALID`,
    );
    await expect(a.call('put_thing')).rejects.toHaveProperty('facts.mayHaveActed', false);
    await state.sql(`ALTER TABLE connector_tokens DROP CONSTRAINT refuse`);

    await a.call('put_thing');
    expire();
    expect(await b.call('get_thing')).toEqual({});
    expect(issued).toHaveLength(3);
  });

  it('says when it is spent, and starts afresh from a new one in the config', async () => {
    const { a, provider, issued, newGrant, startProxy } = await rotatingSystem();
    await (await provider.RefreshToken.find(issued[0])).destroy();
    await expect(a.call('get_thing')).rejects.toThrow('(invalid_grant). An administrator must');
    expect(await (await startProxy(await newGrant())).call('get_thing')).toEqual({});
  });
});
