import type { ServerResponse } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { deadUrl, type Handler, serve } from '../../../test/support/http-server.js';
import { BxClient } from './index.js';

/** A server that answers its first request with the first handler, and so on. */
async function answering(...handlers: Handler[]) {
  const server = await serve((request, response) => handlers.shift()!(request, response));
  return { client: new BxClient(server.url, 'key'), ...server };
}

const hangUp: Handler = (_request, response) => void response.destroy();

function refuse(status: number, code: string, retryAfter?: string): Handler {
  return (_request, response) => {
    response.statusCode = status;
    if (retryAfter) response.setHeader('retry-after', retryAfter);
    return { code, detail: `Refused: ${code}` };
  };
}

function stream(text: string, then = (response: ServerResponse) => void response.end()): Handler {
  return (_request, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(text, () => then(response));
  };
}

const frame = (id: number, type: string) => `id: ${id}\ndata: ${JSON.stringify({ type, id })}\n\n`;

describe('retries', () => {
  it('repeats a POST whose answer was lost or cut, under one Idempotency-Key', async () => {
    const cut: Handler = (_request, response) =>
      void response.write('{"id":', () => response.destroy());
    const done = () => ({ id: 's' });
    const { client, requests } = await answering(hangUp, cut, done, done);

    expect(await client.createSession('buyer')).toEqual({ id: 's' });
    await client.createSession('buyer');

    const [first, ...later] = requests.map(({ headers }) => headers['idempotency-key']);
    expect(first).toMatch(/^[\da-f]{32}$/);
    expect(later.map((key) => key === first)).toEqual([true, true, false]);
  });

  it("keeps the caller's own key", async () => {
    const { client, requests } = await answering(() => ({}));
    await client.request('POST', '/v1/runs', { headers: { 'Idempotency-Key': 'mine' } });
    expect(requests[0]!.headers['idempotency-key']).toBe('mine');
  });

  it('waits as long as Retry-After asks', async () => {
    const { client } = await answering(refuse(429, 'too_many_requests', '1'), () => ({ ok: true }));
    const started = performance.now();
    expect(await client.verifyAudit()).toEqual({ ok: true });
    expect(performance.now() - started).toBeGreaterThan(990);
  });

  it.each([
    ['a refusal', refuse(403, 'forbidden'), 'forbidden'],
    ['an unexpected failure', refuse(500, 'internal'), 'internal'],
    ['a very long wait', refuse(429, 'too_many_requests', '900'), 'too_many_requests'],
    ['a page that is not JSON', () => '<html>', 'invalid_response'],
  ])('reports %s at once', async (_case, handler, code) => {
    const { client, requests } = await answering(handler);
    await expect(client.getRun('r')).rejects.toMatchObject({ code });
    expect(requests).toHaveLength(1);
  });

  it("gives up after two more tries, with the server's last word", async () => {
    const down = refuse(503, 'database_unavailable', '0');
    const { client, requests } = await answering(down, down, down);
    await expect(client.getRun('r')).rejects.toThrow('Refused: database_unavailable');
    expect(requests).toHaveLength(3);
  });

  it('names a server that cannot be reached', async () => {
    const client = new BxClient(await deadUrl(), 'key', { retries: 0 });
    await expect(client.agents()).rejects.toThrow(/cannot be reached: .*ECONNREFUSED/);
  });
});

describe('events', () => {
  it('resumes after the last whole event, wherever the stream breaks', async () => {
    const { client, requests } = await answering(
      stream(`${frame(1, 'run.started')}id: 2\ndata: {"ty`),
      refuse(503, 'database_unavailable', '0'),
      stream(frame(2, 'plan') + frame(3, 'run.finished')),
    );
    expect(await Array.fromAsync(client.events('r'))).toEqual([
      { id: 1, type: 'run.started' },
      { id: 2, type: 'plan' },
      { id: 3, type: 'run.finished' },
    ]);
    expect(requests.map(({ headers }) => headers['last-event-id'])).toEqual([undefined, '1', '1']);
  });

  it('outlasts any number of breaks while the server shows signs of life', async () => {
    const idle = Array.from({ length: 7 }, () => stream(': alive\n\n'));
    const { client } = await answering(...idle, stream(frame(1, 'run.finished')));
    expect(await Array.fromAsync(client.events('r'))).toHaveLength(1);
  });

  it('ends quietly when its signal aborts, and lets go of the connection', async () => {
    const closed = Promise.withResolvers();
    const { client } = await answering(
      stream(frame(1, 'run.started'), (response) => void response.on('close', closed.resolve)),
    );
    const stop = new AbortController();
    const types = [];
    for await (const { type } of client.events('r', { signal: stop.signal })) {
      types.push(type);
      stop.abort();
    }
    await closed.promise;
    expect(types).toEqual(['run.started']);
  });
});

describe('requests', () => {
  it('keeps the digits of numbers', async () => {
    const { client } = await answering(() => '{"value":[9007199254740993,12.50]}');
    expect(JSON.stringify((await client.getCell('c')).value)).toBe('[9007199254740993,12.50]');
  });

  it('keeps an id from naming another route', async () => {
    const { client, requests } = await answering(() => ({}));
    await client.getRun('../keys?x');
    expect(requests[0]!.url.pathname).toBe('/v1/runs/..%2Fkeys%3Fx');
    await expect(client.endSession('..')).rejects.toMatchObject({ code: 'invalid_request' });
  });
});

describe('functions as tools', () => {
  const asking = (args: string) => [
    stream(frame(1, 'cell.waiting'), () => undefined),
    () => `{"requests":[{"id":"q","kind":"tool","name":"pay","arguments":${args}}]}`,
  ];

  it('calls a tool once, though its answer fails and the run is attended again', async () => {
    const refused = refuse(401, 'unauthorized');
    const { client, requests } = await answering(
      ...asking('{}'),
      refused,
      ...asking('{}'),
      refused,
    );
    let calls = 0;
    const pay = () => ++calls;

    await expect(client.attend('r', { tools: [pay] })).rejects.toThrow('unauthorized');
    await expect(client.attend('r', { tools: [pay] })).rejects.toThrow('unauthorized');
    expect(requests.map(({ body }) => body).filter(Boolean)).toEqual(Array(2).fill('{"result":1}'));
  });

  it('returns at a grant, unless it can show the link', async () => {
    const run = { requests: [{ id: 'q', kind: 'grant', arguments: { url: 'link' } }] };
    const waiting = [stream(frame(1, 'cell.waiting')), () => run];
    const ending = [stream(frame(2, 'run.finished')), () => ({ id: 'ended' })];
    const { client } = await answering(...waiting, () => run, ...waiting, ...ending);
    const shown: string[] = [];

    expect(await client.attend('r', {})).toEqual(run);
    expect(await client.attend('r', { onGrant: (url) => shown.push(url) })).toEqual({
      id: 'ended',
    });
    expect(shown).toEqual(['link']);
  });

  it('gives a tool plain numbers, except those that would be rounded', async () => {
    const args = '{"n":[100.0,12.50,1e3,0.0,9007199254740993,0.10000000000000000001,1e999]}';
    const { client, requests } = await answering(...asking(args), refuse(401, 'unauthorized'));
    const pay = ({ n }: { n: unknown }) => n;

    await expect(client.attend('r', { tools: [pay] })).rejects.toThrow('unauthorized');
    expect(requests[2]!.body).toBe(
      '{"result":[100,12.5,1000,0,9007199254740993,0.10000000000000000001,1e999]}',
    );
  });
});
