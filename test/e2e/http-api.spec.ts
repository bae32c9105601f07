import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import * as api from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { validate } from '@scalar/openapi-parser';
import { parse } from 'csv-parse/sync';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { scratchDir } from '../support/scratch.js';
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

  it('shows an upload as bytes with a limit', async () => {
    const { paths } = (await stack.http('nobody', 'GET /openapi.json')).json;
    expect(paths['/v1/sessions/{id}/files/{name}'].put).toMatchObject({
      parameters: [{ name: 'id' }, { name: 'name', schema: { type: 'string' } }],
      requestBody: { content: { '*/*': { schema: { maxLength: api.MAX_FILE_BYTES } } } },
    });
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
      '"cobol" is not available. Use: python, javascript, typescript.',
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

describe('a body that never ends', () => {
  const statusOf = async (subject: string, route: string, headers: object, start = '{') => {
    const [method, path] = route.split(' ');
    const authorization = `Bearer ${secretOf(subject)}`;
    const sending = request(stack.url + path, { method, headers: { authorization, ...headers } });
    sending.on('error', () => undefined).write(start);
    const [response] = await once(sending, 'response');
    sending.destroy();
    return response.statusCode;
  };

  it('is refused without a key, or past its limit, before the rest is sent', async () => {
    const upload = `PUT /v1/sessions/${run.sessionId}/files/big.bin`;
    const declared = { 'content-length': api.MAX_FILE_BYTES + 1 };
    expect(await statusOf('nobody', upload, declared)).toBe(401);
    expect(await statusOf('ana', upload, declared)).toBe(413);
    expect(await statusOf('nobody', 'POST /v1/runs', {})).toBe(401);
    expect(await statusOf('ana', 'POST /v1/runs', {}, ' '.repeat(1024 * 1024 + 1))).toBe(413);
  });

  it('is refused as a problem when its address is too long', async () => {
    const { status, json } = await stack.http('ana', `GET /v1/runs?cursor=${'x'.repeat(20_000)}`);
    expect([status, json.code]).toEqual([413, 'too_large']);
  });
});

describe('the audit trail', () => {
  const bx = (...args: string[]) =>
    runBx(args, { env: { BX_URL: stack.url, BX_API_KEY: secretOf('aud') } });
  let cell: api.Cell;

  beforeAll(async () => {
    const { secret } = await stack.as('bo').createKey({ subject: '=1+1', roles: ['analyst'] });
    const client = new BxClient(stack.url, secret);
    const { id } = await client.createSession('narrow');
    cell = await client.execute(id, 'bx.erp.get_order(id=47)\nbx.erp.get_suppliers()');
  });

  it('says who touched an order, and records the search without the id', async () => {
    const found = await stack.as('aud').audit({ businessId: '47', agent: 'narrow' });
    expect(found).toMatchObject([{ subject: '=1+1', operation: 'erp.get_order', cellId: cell.id }]);

    const [reading] = (await stack.as('bo').auditPage({ kind: 'audit.read', order: 'newest' }))
      .items;
    expect(reading).toMatchObject({ subject: 'aud', payload: { seqs: [found[0]!.seq] } });
    expect(reading!.detail).toEqual({
      filter: { agent: 'narrow', byBusinessId: true },
      records: 1,
    });
    expect((await bx('audit', 'list', '--business-id', '47')).stdout).toMatch(
      /=1\+1 +narrow +call +erp.get_order +ok/,
    );
  });

  it('is exported whole as JSON Lines, and the export is recorded', async () => {
    const listed = await stack.as('aud').audit();
    const lines = (await bx('audit', 'export')).stdout.trimEnd().split('\n');
    const exported = lines.map((line) => JSON.parse(line));
    expect(exported.slice(0, listed.length)).toMatchObject(
      listed.map(({ payload, ...rest }) => rest),
    );
    expect(await stack.as('bo').audit({ kind: 'audit.exported' })).toMatchObject([
      {
        subject: 'aud',
        seq: exported.length + 1,
        detail: { format: 'jsonl', last: exported.length },
      },
    ]);
  });

  it('is exported as CSV in which a formula stays text', async () => {
    const file = join(scratchDir(), 'calls.csv');
    await bx('audit', 'export', '--subject', '=1+1', '--kind', 'call', '--output', file);
    expect(parse(readFileSync(file), { columns: true, bom: true })).toMatchObject([
      { subject: "'=1+1", outcome: 'ok', payload: expect.stringContaining('"id":47') },
      { subject: "'=1+1", outcome: 'denied' },
    ]);
  });

  it('shows nothing if the reading cannot be recorded', async () => {
    await stack.sql('REVOKE INSERT ON audit_records FROM bx_app');
    const answers = [];
    for (const path of ['', '/1', '/export'])
      answers.push((await stack.http('aud', `GET /v1/audit${path}`)).json.code);
    await stack.sql('GRANT INSERT ON audit_records TO bx_app');
    expect(answers).toEqual(Array(3).fill('audit_unavailable'));
  });

  it("gives a cell's calls without their data", async () => {
    const { items } = (await stack.http('aud', `GET /v1/cells/${cell.id}/calls`)).json;
    expect(items.map((item: object) => api.callSummarySchema.strict().parse(item))).toMatchObject([
      { operation: 'erp.get_order', outcome: 'ok', durationMs: expect.any(Number) },
      { operation: 'erp.get_suppliers', outcome: 'denied', code: 'denied' },
    ]);
  });
});

describe('the overview', () => {
  it("counts a tenant's own runs, repairs, tokens and denials", async () => {
    model.script({ calls: ['1 / 0'] }, { calls: ['1'] }, { text: 'Mended.' });
    await stack.as('ana').run({ agent: 'buyer', goal: 'Stumble once' });
    model.script(...Array(4).fill({ calls: ['1 / 0'] }));
    const failed = await stack.as('ana').run({ agent: 'buyer', goal: 'Fail' });
    await stack.sql(`UPDATE runs SET created_at = created_at - interval '3 hours' WHERE id = $1`, [
      failed.id,
    ]);

    model.script({ calls: ['1 / 0'] }, { text: 'I give up.' }, { text: 'I give up.' });
    await stack.as('ana').run({ agent: 'buyer', goal: 'Give up' });

    const runs: api.RunSummary[] = (await stack.http('aud', 'GET /v1/runs')).json.items;
    const { totals, series, queue } = api.overviewSchema.parse(
      (await stack.http('aud', 'GET /v1/overview')).json,
    );
    expect(totals).toMatchObject({
      runs: 4,
      succeeded: 3,
      failed: 1,
      successRate: 3 / 4,
      neededRepair: 3,
      repairRate: 1 / 3,
      inputTokens: runs.reduce((sum, { usage }) => sum + usage.inputTokens, 0),
      denials: (await stack.as('aud').audit({ outcome: 'denied' })).length,
    });
    expect(Math.min(totals.inputTokens, totals.denials, totals.cellP50Ms!)).toBeGreaterThan(0);
    expect(totals.runP95Ms).toBeGreaterThan(3 * 3_600_000);
    expect([series.length, series.slice(0, -2).filter((step) => step.runs > 0).length]).toEqual([
      24, 1,
    ]);
    expect(queue).toEqual({ queued: 0, running: 0, pendingApprovals: 0 });
    expect((await stack.http('gus', 'GET /v1/overview?range=30d')).json.totals).toMatchObject({
      runs: 0,
      successRate: null,
    });
  });

  it('lists workers with their isolation, and only the sessions of the tenant that asks', async () => {
    const workersFor = async (subject: string) =>
      (await stack.http(subject, 'GET /v1/workers')).json.items;
    expect(await workersFor('gus')).toMatchObject([{ driver: 'namespaces', sessions: 0 }]);
    expect((await workersFor('aud'))[0].sessions).toBeGreaterThan(0);
  });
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
