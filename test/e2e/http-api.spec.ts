import { randomUUID } from 'node:crypto';
import * as api from '@bx/api';
import { BxClient } from '@bx/client';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { validate } from '@scalar/openapi-parser';
import { demoErp } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let config: (keys: Record<string, string[]>) => object;
let run: api.Run;

const PEOPLE = { ana: ['analyst'], cy: ['analyst'], aud: ['auditor'], bo: ['admin'], eve: [] };

beforeAll(async () => {
  model = await startModelServer();
  const erp = await demoErp();
  config = (keys) => ({
    models: { scripted: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor(keys),
        connectors: { erp: erp.connector },
        roles: {
          analyst: { read: ['erp.*'], write: ['erp.update_order'] },
          masked: { read: ['erp.*'], mask: { phone: 'redact' } },
        },
        agents: { buyer: { model: 'scripted' }, narrow: { allow: ['erp.*_order'] } },
      },
      globex: { keys: keysFor({ gus: ['admin'] }) },
    },
  });
  stack = await Stack.start(config(PEOPLE));
  model.script(
    { calls: ['import matplotlib.pyplot as plt; plt.plot([1, 2])'] },
    { text: 'Drawn.' },
  );
  run = await stack.as('ana').run({ agent: 'buyer', goal: 'Draw' });
});

describe('the OpenAPI document', () => {
  it('is valid, and its shapes are the ones that the API returns', async () => {
    const { json } = await stack.http('nobody', 'GET /openapi.json');
    expect(await validate(json)).toMatchObject({ valid: true });
    expect(api.runSchema.strict().safeParse(run).error).toBeUndefined();
    for (const record of await stack.as('bo').audit()) {
      expect(api.auditRecordSchema.strict().safeParse(record).error).toBeUndefined();
    }
  });

  it('lists no /v1 route that works without a key', async () => {
    const { paths } = (await stack.http('nobody', 'GET /openapi.json')).json;
    const routes = Object.entries<object>(paths)
      .filter(([path]) => path.startsWith('/v1') && !path.startsWith('/v1/auth/'))
      .flatMap(([path, item]) =>
        Object.keys(item).map(
          (method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/, run.id)}`,
        ),
      );
    expect(routes.length).toBeGreaterThan(15);
    for (const route of routes) {
      expect([route, (await stack.http('nobody', route)).json.code]).toEqual([
        route,
        'unauthorized',
      ]);
    }
  });
});

describe("someone else's work", () => {
  const reads = () => [
    `GET /v1/runs/${run.id}`,
    `GET /v1/runs/${run.id}/events`,
    `GET /v1/sessions/${run.sessionId}`,
    `GET /v1/cells/${run.cells[0]!.id}`,
    `GET /v1/artifacts/${run.cells[0]!.artifacts[0]!.id}`,
  ];
  const statuses = (subject: string, routes: string[], body?: object) =>
    Promise.all(routes.map(async (route) => (await stack.http(subject, route, body)).status));

  it.each([
    ['gus', 404],
    ['cy', 404],
    ['aud', 200],
    ['ana', 200],
  ])('is read by %s with %d', async (subject, status) => {
    expect(await statuses(subject, reads())).toEqual(Array(5).fill(status));
    for (const list of ['runs', 'sessions']) {
      expect((await stack.http(subject, `GET /v1/${list}`)).json.items.length > 0).toBe(
        status === 200,
      );
    }
  });

  it.each(['gus', 'cy', 'aud'])('cannot be stopped by %s', async (subject) => {
    const routes = [
      `POST /v1/runs/${run.id}/cancel`,
      `POST /v1/cells/${run.cells[0]!.id}/cancel`,
      `DELETE /v1/sessions/${run.sessionId}`,
    ];
    expect(await statuses(subject, routes)).toEqual([404, 404, 404]);
  });

  it.each(['gus', 'cy', 'aud', 'bo'])('takes no code or goal from %s', async (subject) => {
    expect(
      await statuses(subject, [`POST /v1/sessions/${run.sessionId}/cells`], { code: '1' }),
    ).toEqual([404]);
    expect(
      await statuses(subject, ['POST /v1/runs'], {
        agent: 'buyer',
        goal: 'x',
        sessionId: run.sessionId,
      }),
    ).toEqual([404]);
  });

  it('is in no audit log but its own tenant, which only auditors read', async () => {
    expect(await stack.as('gus').audit({ runId: run.id })).toEqual([]);
    expect(
      await statuses('ana', [
        'GET /v1/audit',
        'GET /v1/audit/verify',
        'GET /v1/audit/1',
        'GET /v1/keys',
      ]),
    ).toEqual([403, 403, 403, 403]);
    expect(await stack.as('aud').audit({ kind: 'request.denied', subject: 'ana' })).toHaveLength(4);
  });
});

describe('a bad request', () => {
  it.each([
    ['POST /v1/runs', '{"agent": ', 400, 'invalid_request', 'not JSON'],
    ['POST /v1/runs', undefined, 400, 'invalid_request', 'body is required'],
    ['POST /v1/runs', { agent: 'buyer' }, 400, 'invalid_request', 'body.goal is required.'],
    ['POST /v1/runs', { agent: 'buyer', goal: ' ' }, 400, 'invalid_request', 'body.goal is empty.'],
    [
      'POST /v1/runs',
      { agent: 'buyer', goal: 'x', session: 'y' },
      400,
      'invalid_request',
      'body.session is not a known key.',
    ],
    ['POST /v1/runs', { agent: 'buyr', goal: 'x' }, 404, 'unknown_agent', 'Did you mean "buyer"?'],
    ['POST /v1/runs', { agent: 'narrow', goal: 'x' }, 409, 'model_not_configured', 'has no model'],
    [
      'POST /v1/runs?wait=maybe',
      { agent: 'buyer', goal: 'x' },
      400,
      'invalid_request',
      'query.wait',
    ],
    ['POST /v1/sessions', { agent: 'constructor' }, 404, 'unknown_agent', 'no agent "constructor"'],
    [
      'POST /v1/sessions/SESSION/cells',
      { language: 'cobol', code: '1' },
      400,
      'unsupported_language',
      '"cobol" is not available. Use: python.',
    ],
    [
      'POST /v1/sessions/SESSION/cells',
      { code: 7 },
      400,
      'invalid_request',
      'body.code must be text.',
    ],
    [
      'POST /v1/sessions/SESSION/cells',
      { code: '#'.repeat(100_001) },
      413,
      'too_large',
      'body.code is over the limit of 100000',
    ],
    [
      'POST /v1/sessions/SESSION/cells',
      { code: '#'.repeat(1_100_000) },
      413,
      'too_large',
      '1048576 bytes',
    ],
    ['GET /v1/runs/not-an-id', undefined, 404, 'not_found', 'nothing with this id'],
    [`GET /v1/cells/${randomUUID()}`, undefined, 404, 'not_found', 'no such cell'],
    ['GET /v1/runs/%ff', undefined, 400, 'invalid_request', 'not a valid url'],
    ['GET /v1/runs?limit=5000', undefined, 400, 'invalid_request', 'query.limit'],
    ['GET /v1/runs?cursor=abc', undefined, 400, 'invalid_request', 'not a nextCursor'],
    ['GET /v1/nothing', undefined, 404, 'not_found', 'no such route'],
  ])(
    'to %s gets a problem that names the cause (%#)',
    async (route, body, status, code, detail) => {
      const response = await stack.http('ana', route.replace('SESSION', run.sessionId), body);
      expect(response.headers.get('content-type')).toMatch(/^application\/problem\+json/);
      expect(response.json).toMatchObject({
        status,
        code,
        detail: expect.stringContaining(detail),
      });
    },
  );
});

describe('Idempotency-Key', () => {
  it('runs a cell once, even for requests that race', async () => {
    const session = await stack.session('ana', 'buyer');
    await session.exec('n = 0');
    const post = (code: string) =>
      stack.http(
        'ana',
        `POST /v1/sessions/${session.id}/cells`,
        { code },
        { 'idempotency-key': 'k1' },
      );

    const responses = await Promise.all([1, 2, 3, 4].map(() => post('n += 1; n')));
    expect(responses.map(({ json }) => [json.id, json.value])).toEqual(
      Array(4).fill([responses[0]!.json.id, 1]),
    );
    expect((await post('n += 2')).json).toMatchObject({
      status: 422,
      code: 'idempotency_key_reused',
    });
    expect((await session.exec('n')).value).toBe(1);
  });

  it('starts a run once, and belongs to one subject', async () => {
    model.script({ text: 'First.' }, { text: 'Second.' });
    const post = async (subject: string) =>
      (
        await stack.http(
          subject,
          'POST /v1/runs',
          { agent: 'buyer', goal: 'x' },
          { 'idempotency-key': 'k2' },
        )
      ).json.answer;
    expect([await post('ana'), await post('ana'), await post('cy')]).toEqual([
      'First.',
      'First.',
      'Second.',
    ]);
  });
});

describe('the catalog', () => {
  it('holds what the role and the agent both allow', async () => {
    expect(
      (await stack.as('ana').catalog({ agent: 'narrow' }))
        .map(({ name, effect }) => [name, effect])
        .sort(),
    ).toEqual([
      ['erp.get_order', 'read'],
      ['erp.update_order', 'write'],
    ]);
    expect(await stack.as('eve').catalog()).toEqual([]);
    expect(await stack.as('gus').catalog()).toEqual([]);
  });

  it('can be searched and paged', async () => {
    expect((await stack.as('ana').catalog({ q: 'inventory' }))[0]!.name).toBe(
      'erp.query_inventory',
    );
    const first = (await stack.http('ana', 'GET /v1/catalog?limit=5')).json;
    const second = (await stack.http('ana', `GET /v1/catalog?limit=5&cursor=${first.nextCursor}`))
      .json;
    expect([...first.items, ...second.items]).toEqual(await stack.as('ana').catalog());
    expect(second.nextCursor).toBeNull();
  });
});

describe('keys', () => {
  it('are shown once, stored hashed, and stop working when revoked', async () => {
    const { id, secret } = await stack.as('bo').createKey({ subject: 'dee', roles: ['analyst'] });
    const dee = new BxClient(stack.url, secret!);
    expect(await dee.catalog()).not.toEqual([]);
    expect(JSON.stringify(await stack.as('bo').keys())).not.toContain(secret);
    const stored = await stack.everythingStored();
    for (const text of [secret!, secretOf('ana')]) expect(stored).not.toContain(text);

    await expect(stack.as('gus').revokeKey(id)).rejects.toMatchObject({ code: 'not_found' });
    await stack.as('bo').revokeKey(id);
    await expect(dee.catalog()).rejects.toThrow('This API key was revoked.');
  });

  it("end a session when used with narrower rights than its variables' own", async () => {
    const session = await stack.session('ana', 'buyer');
    await session.exec('phone = bx.erp.get_supplier(id=1)["phone"]');
    const { secret } = await stack.as('bo').createKey({ subject: 'ana', roles: ['masked'] });

    const refusal = { code: 'permissions_changed' };
    await expect(
      new BxClient(stack.url, secret!).execute(session.id, 'phone'),
    ).rejects.toMatchObject(refusal);
    await expect(session.exec('phone')).rejects.toMatchObject(refusal);
  });

  it('stay revoked after a restart whatever the file says, and go when the file drops them', async () => {
    const cy = (await stack.as('bo').keys()).find(({ subject }) => subject === 'cy')!;
    await stack.as('bo').revokeKey(cy.id);
    await stack.process.stop();

    const { eve, ...others } = PEOPLE;
    const again = await Stack.start(config(others), { dataDir: stack.dataDir });
    await expect(again.as('cy').catalog()).rejects.toThrow('This API key was revoked.');
    await expect(again.as('eve').catalog()).rejects.toThrow('This API key is not known.');
    expect(await again.as('ana').getRun(run.id)).toEqual(run);
  });
});
