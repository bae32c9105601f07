import { describe, expect, it } from '@jest/globals';
import { connect, thingsAt } from '../../../../test/support/connector.js';
import { type Handler, serve } from '../../../../test/support/http-server.js';
import { statusFacts } from '../http/status-facts.js';

async function system(handler: Handler, settings = {}) {
  const { url, requests } = await serve(handler);
  return { requests, ...(await connect({ ...thingsAt(url), ...settings })) };
}

function failing(times: number, status: number | 'reset', headers = {}): Handler {
  return (_request, response) => {
    if (times-- <= 0) return { ok: true };
    if (status === 'reset') response.destroy();
    else response.writeHead(status, headers).end();
    return undefined;
  };
}

describe('retries', () => {
  it.each([429, 503, 'reset'] as const)('repeats a read after %s, never a write', async (fault) => {
    const read = await system(failing(1, fault));
    expect(await read.call('get_thing')).toEqual({ ok: true });

    const write = await system(failing(1, fault));
    await expect(write.call('put_thing')).rejects.toHaveProperty(
      'facts.mayHaveActed',
      fault !== 429,
    );
    expect(write.requests).toHaveLength(1);
  });

  it.each([
    ['after its retries', failing(9, 502), { retries: 1 }, 2],
    ['at an error that would only recur', failing(9, 500), {}, 1],
    ['at a timeout', () => undefined, { timeoutMs: 1000 }, 1],
    ['when asked to wait too long', failing(9, 429, { 'retry-after': '3600' }), {}, 1],
  ])('gives up %s', async (_when, handler, settings, sent) => {
    const { call, requests } = await system(handler, settings);
    await expect(call('get_thing')).rejects.toHaveProperty('code', 'upstream_error');
    expect(requests).toHaveLength(sent);
  });

  it('goes by the effect in the config, not by the method', async () => {
    const operations = { get_thing: { effect: 'write' }, put_thing: { effect: 'read' } };
    const { call } = await system(failing(2, 503), { operations });
    await expect(call('get_thing')).rejects.toThrow('HTTP 503');
    expect(await call('put_thing')).toEqual({ ok: true });
  });

  it('reads Retry-After as seconds or as a date', () => {
    const wait = (header: string) => statusFacts(429, header).retryAfterMs;
    expect(wait('2')).toBe(2000);
    expect(wait(new Date(Date.now() + 600_000).toUTCString())).toBeGreaterThan(500_000);
    expect(['0', 'soon', 'Thu, 01 Jan 1970 00:00:00 GMT'].map(wait)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('does not send a write again once its key may be forgotten', async () => {
    const { call, requests } = await system(() => ({}));
    await expect(call('put_thing', {}, { notAfter: Date.now() - 1 })).rejects.toThrow('has passed');
    expect(requests).toEqual([]);
  });
});

describe('sizes', () => {
  it('stops reading an answer that never ends', async () => {
    const endless: Handler = (_request, response) => void response.write('x'.repeat(20_000));
    const { call } = await system(endless, { maxResponseMb: 0.01 });
    await expect(call('get_thing')).rejects.toThrow('sent over 0.01 MB in one response');
  });
});

describe('errors inside HTTP 200', () => {
  const errorWhen = 'body.success == false || size(body.errors) > 0';

  it.each([{ success: false }, { errors: ['no stock'] }])('finds %j', async (body) => {
    const { call } = await system(() => body, { errorWhen });
    await expect(call('put_thing')).rejects.toMatchObject({
      message: 'The erp system answered with an error inside HTTP 200',
      facts: { body, mayHaveActed: false },
    });
  });

  it.each([{ success: true }, { errors: [] }, { id: 1 }])('lets %j pass', async (body) => {
    const { call } = await system(() => body, { errorWhen });
    expect(await call('put_thing')).toEqual(body);
  });

  it('refuses a rule that is not valid', async () => {
    await expect(system(() => ({}), { errorWhen: 'bdoy.error' })).rejects.toThrow('errorWhen:');
  });
});
