import { migrate } from '../../apps/cli/src/operator/schema.js';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { BxProcess, runBx } from '../support/bx-process.js';
import { demoErp, JWT_SECRET } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { Api, configFile, keysFor, secretOf } from '../support/stack.js';

const SECRETS = {
  BX_SECRET_KEY: 'the-platform-secret-of-32-characters',
  MODEL_KEY: 'the-model-key',
  SIEM_TOKEN: 'the-siem-token',
};
const METRICS_TOKEN = 'the-token-for-scraping';
/** Stands for business data, wherever a caller or code can put some. */
const CANARY = 'canary4711';
const [SLOTS, MAX_BACKLOG] = [2, 8];
const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';

type Server = Awaited<ReturnType<typeof serve>>;
let collector: Server;
let siem: Server;
let model: Awaited<ReturnType<typeof startModelServer>>;
let env: Record<string, string>;
let open: Role;
let guarded: Role;
let worker: Role;
let proxy: Role;
const started: BxProcess[] = [];

let siemIsDown = false;
const forwarded: Record<string, unknown>[] = [];
/** Calls to the gate, each of which holds its cell and its slot until the test lets it go. */
const held: { who: string | null; letGo: () => void }[] = [];
let gateIsOpen = false;

type Role = Awaited<ReturnType<typeof start>>;
async function start(role: string, more = {}) {
  const bx = new BxProcess(['serve', role], { env: { ...env, ...more } });
  started.push(bx);
  atEnd(() => bx.stop());
  const [, port] = await bx.waitFor(/"metricsPort":(\d+)/);
  const api = new Api(role === 'orchestrator' ? await bx.url() : '');
  return { bx, api, monitor: `http://127.0.0.1:${port}` };
}

const scrape = async (url: string, token?: string) => {
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`${url}/metrics`, { headers });
  return { status: response.status, text: await response.text() };
};
const either = (index: number) => (index % 2 ? open : guarded).api;
const newSession = (api: Api, who: string) => api.http(who, 'POST /v1/sessions', { agent: 'a' });
const hold = (api: Api, who: string, sessionId: string, headers = {}) =>
  api.http(
    who,
    `POST /v1/sessions/${sessionId}/cells?wait=false`,
    { code: `bx.gate.hold(who="${who}")` },
    headers,
  );

async function openGate(who: string, cells: { json: { id?: string } }[]) {
  gateIsOpen = true;
  for (const { letGo } of held.splice(0)) letGo();
  for (const { json } of cells.filter(({ json }) => json.id)) {
    const statusOf = async () => (await open.api.http(who, `GET /v1/cells/${json.id}`)).json.status;
    await eventually(async () => (await statusOf()) === 'succeeded');
  }
  gateIsOpen = false;
}

function expectRefusal(answer: Awaited<ReturnType<Api['http']>>, code: string, cause: string) {
  expect(answer.json).toMatchObject({ status: 429, code, detail: expect.stringContaining(cause) });
  expect(answer.headers.get('retry-after')).toMatch(/^[1-9]\d*$/);
}

function spans() {
  return collector.requests
    .flatMap(({ body }) => JSON.parse(body).resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans[0].spans.map((span: object) => ({
        ...span,
        service: valueOf(resource, 'service.name'),
      })),
    );
}

function valueOf({ attributes }: { attributes: { key: string; value: object }[] }, name: string) {
  return Object.values(attributes.find(({ key }) => key === name)?.value ?? {})[0];
}

async function gateConnector() {
  const { url } = await serve(({ url }) => {
    if (gateIsOpen) return {};
    const who = url.searchParams.get('who');
    return new Promise((resolve) => held.push({ who, letGo: () => resolve({}) }));
  });
  const get = {
    operationId: 'hold',
    parameters: [{ name: 'who', in: 'query', schema: { type: 'string' } }],
    responses: { 200: { description: 'Let go' } },
  };
  const document = {
    openapi: '3.0.3',
    info: { title: 'Gate', version: '1' },
    paths: { '/hold': { get } },
  };
  const openapi = scratchFile('gate.json', JSON.stringify(document));
  return { openapi, baseUrl: url, timeoutMs: 100_000 };
}

beforeAll(async () => {
  const sockets = scratchDir();
  const [postgres, redis] = await Promise.all([
    startPostgres(scratchDir(), sockets),
    startRedis(sockets),
  ]);
  atEnd(() => Promise.all([postgres.close(), redis.close()]));
  await migrate(postgres.url);

  model = await startModelServer();
  collector = await serve(() => ({}));
  siem = await serve(({ url, body }, response) => {
    if (siemIsDown) response.statusCode = 503;
    else if (url.pathname === '/lines')
      forwarded.push(
        ...body
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      );
    return {};
  });
  const [gate, erp] = [await gateConnector(), (await demoErp()).connector];
  const tenant = (who: string, more = {}) => ({
    keys: keysFor({ [who]: ['reader', 'auditor'] }),
    connectors: { gate },
    roles: { reader: { read: ['*'] } },
    agents: { a: {} },
    ...more,
  });
  const headers = { Authorization: 'Splunk ${SIEM_TOKEN}' };
  const config = configFile({
    sandbox: { concurrency: SLOTS, maxBacklog: MAX_BACKLOG },
    models: { default: { baseUrl: model.url, model: 'stand-in', apiKey: '${MODEL_KEY}' } },
    tenants: {
      acme: tenant('ana', {
        connectors: { gate, erp },
        siem: {
          lines: { url: `${siem.url}/lines`, batchSize: 5 },
          splunk: { url: `${siem.url}/splunk`, format: 'splunk', headers },
        },
      }),
      small: tenant('sam', { quotas: { sessions: 3, concurrency: 2, tokensPerDay: 1000 } }),
      chatty: tenant('cat', { quotas: { requestsPerMinute: 5 } }),
    },
  });
  env = {
    ...SECRETS,
    BX_CONFIG: config,
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    BX_SOCKET_DIR: scratchDir(),
    BX_PORT: '0',
    BX_METRICS_PORT: '0',
    BX_LOG_LEVEL: 'debug',
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=platform',
    OTEL_BSP_SCHEDULE_DELAY: '200',
  };
  const withToken = { BX_METRICS_TOKEN: METRICS_TOKEN };
  [open, guarded, worker, proxy] = await Promise.all([
    start('orchestrator'),
    start('orchestrator', withToken),
    start('worker'),
    start('proxy', withToken),
  ]);
}, 240_000);

describe('a run over separate processes', () => {
  beforeAll(async () => {
    const code = `print(bx.erp.get_order(id=1)["order_id"], "${CANARY}")\nbx.call("${CANARY}.x", {})`;
    model.script(
      { calls: [code], usage: [900, 30] },
      { text: `It is ${CANARY}.`, usage: [950, 7] },
    );
    const traceparent = `00-${TRACE_ID}-00f067aa0ba902b7-01`;
    const run = { agent: 'a', goal: `Find ${CANARY}` };
    const { json } = await open.api.http('ana', 'POST /v1/runs', run, { traceparent });
    expect(json).toMatchObject({ status: 'succeeded', cells: [{ status: 'failed' }] });
  });

  it("is one trace, from the caller's span through model, queue, cell and call", async () => {
    const ours = () => spans().filter(({ traceId }) => traceId === TRACE_ID);
    await eventually(() => ours().length >= 8);
    const nameOf = (id: string) => ours().find(({ spanId }) => spanId === id)?.name ?? id;
    const lines = ours().map((span) =>
      [
        `${nameOf(span.parentSpanId)} > ${span.name} in ${span.service}`,
        valueOf(span, 'bx.operation') ?? valueOf(span, 'error.type') ?? '',
      ]
        .join(' ')
        .trim(),
    );
    expect(lines.sort()).toEqual([
      '00f067aa0ba902b7 > POST /v1/runs in bx-orchestrator',
      'POST /v1/runs > run in bx-orchestrator',
      'cell > call in bx-proxy erp.get_order',
      expect.stringMatching(/^cell > call in bx-proxy (denied|unknown_operation)$/),
      'run > cell in bx-worker runtime_error',
      'run > model in bx-orchestrator',
      'run > model in bx-orchestrator',
      'run > queue in bx-worker',
    ]);
    expect(collector.requests[0]).toMatchObject({ headers: { 'x-team': 'platform' } });
  });

  it("shows in each role's metrics", async () => {
    const orchestrator = (await scrape(open.monitor)).text;
    expect(orchestrator).toContain('bx_runs_total{tenant="acme",outcome="succeeded"} 1\n');
    expect(orchestrator).toContain('bx_model_tokens_total{tenant="acme",direction="input"} 1850\n');
    expect(orchestrator).toContain(
      'bx_http_requests_total{route="POST /v1/runs",status="201"} 1\n',
    );
    expect((await scrape(worker.monitor)).text).toContain(
      'bx_cells_total{tenant="acme",outcome="failed"} 1\n',
    );
    expect((await scrape(proxy.monitor, METRICS_TOKEN)).text).toContain(
      'bx_calls_total{tenant="acme",connector="erp",outcome="ok"} 1\n',
    );
  });
});

describe('metrics and probes', () => {
  it('give anyone on the API port totals, and no name', async () => {
    const { text } = await scrape(open.api.url);
    expect(text).toContain('bx_runs_total{outcome="succeeded"} 1\n');
    expect(text).toContain('bx_model_seconds_count{outcome="ok"} 2\n');
    expect(text.match(/^bx_cells_queued\b.*/gm)).toHaveLength(1);
    expect(text).not.toMatch(/acme|chatty|stand-in/);
  });

  it("need the token where one is set, and an auditor's key will not do", async () => {
    for (const url of [guarded.api.url, guarded.monitor, proxy.monitor]) {
      expect((await scrape(url)).status).toBe(401);
      expect((await scrape(url, secretOf('ana'))).status).toBe(401);
      expect((await scrape(url, METRICS_TOKEN)).text).toMatch(/tenant="acme"/);
    }
  });

  it('say that the worker and the proxy are alive and ready', async () => {
    for (const { monitor } of [worker, proxy]) {
      expect(await (await fetch(`${monitor}/healthz`)).json()).toEqual({ ok: true });
      expect(await (await fetch(`${monitor}/readyz`)).json()).toEqual({ ok: true, problems: [] });
    }
  });
});

describe('quotas, with requests spread over two orchestrators', () => {
  const six = [0, 1, 2, 3, 4, 5];
  let sessionIds: string[];

  it('limit requests', async () => {
    const answers = await Promise.all(six.map((i) => either(i).http('cat', 'GET /v1/runs')));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 429]);
    expectRefusal(
      answers.find(({ status }) => status === 429)!,
      'quota_exceeded',
      'requestsPerMinute',
    );
    expect((await open.api.http('ana', 'GET /v1/runs')).status).toBe(200);
  });

  it('limit sessions, forks and those of runs included, until one ends', async () => {
    const answers = await Promise.all(six.map((i) => newSession(either(i), 'sam')));
    sessionIds = answers.flatMap(({ json }) => json.id ?? []);
    expect(sessionIds).toHaveLength(3);
    const fork = await open.api.http('sam', `POST /v1/sessions/${sessionIds[0]}/fork`, {});
    const run = await open.api.http('sam', 'POST /v1/runs', { agent: 'a', goal: 'Go' });
    for (const answer of [fork, run]) expectRefusal(answer, 'quota_exceeded', 'quotas.sessions');

    await open.api.http('sam', `DELETE /v1/sessions/${sessionIds.pop()}`);
    expect((await newSession(guarded.api, 'sam')).status).toBe(201);
  });

  it('limit work under way, but still answer a repeat of what was accepted', async () => {
    const post = (i: number) =>
      hold(either(i), 'sam', sessionIds[i % 2]!, { 'idempotency-key': `k${i}` });
    const answers = await Promise.all(six.map(post));
    const refused = answers.filter(({ status }) => status === 429);
    expect(refused).toHaveLength(4);
    expectRefusal(refused[0]!, 'quota_exceeded', 'quotas.concurrency');
    const accepted = answers.findIndex(({ status }) => status === 201);
    expect((await post(accepted)).json.id).toBe(answers[accepted]!.json.id);

    await openGate('sam', answers);
    expect((await open.api.as('sam').execute(sessionIds[0]!, '1')).value).toBe(1);
  });

  it("limit a day's tokens, within a run and for the next", async () => {
    model.script({ calls: ['1'], usage: [990, 10] }, { text: 'Never asked for' });
    const wanted = { agent: 'a', goal: 'Go', sessionId: sessionIds[0] };
    const { json } = await open.api.http('sam', 'POST /v1/runs', wanted);
    expect(json).toMatchObject({ status: 'failed', steps: 1, error: { code: 'quota_exceeded' } });
    expectRefusal(
      await guarded.api.http('sam', 'POST /v1/runs', wanted),
      'quota_exceeded',
      'tokensPerDay',
    );
  });
});

describe("one tenant's flood", () => {
  it('is refused at capacity, while another tenant gets in and takes the next free slot', async () => {
    const flood = [];
    // One that is admitted during a recount can be missed until the next.
    while (flood.at(-1)?.status !== 429 && flood.length <= 2 * MAX_BACKLOG) {
      flood.push(await hold(open.api, 'ana', (await newSession(open.api, 'ana')).json.id));
    }
    expectRefusal(flood.pop()!, 'over_capacity', 'sandbox.maxBacklog');
    expect(flood.filter(({ status }) => status === 201).length).toBeGreaterThanOrEqual(MAX_BACKLOG);
    await eventually(() => held.length === SLOTS);

    const { items } = (await open.api.http('sam', 'GET /v1/sessions')).json;
    const quiet = await hold(open.api, 'sam', items[0].id);
    expect(quiet.status).toBe(201);
    await eventually(async () =>
      (await scrape(open.monitor)).text.includes('bx_cells_queued{tenant="small"} 1'),
    );
    expect((await scrape(worker.monitor)).text).toContain(`bx_worker_slots_busy ${SLOTS}\n`);

    held[0]!.letGo();
    expect((await eventually(() => held[SLOTS])).who).toBe('sam');
    await openGate('ana', flood);
  });
});

describe('a SIEM', () => {
  const chain = async () => (await open.api.http('ana', 'GET /v1/audit/checkpoint')).json;
  const caughtUp = async () => {
    const { records, head } = await chain();
    await eventually(() => forwarded.some(({ hash }) => hash === head));
    return Array.from({ length: records }, (_, index) => index + 1);
  };

  it('gets each record once and in order from two orchestrators, without its payload', async () => {
    const numbers = await caughtUp();
    expect(forwarded.slice(0, numbers.length).map(({ seq }) => seq)).toEqual(numbers);
    expect(forwarded).toContainEqual(
      expect.objectContaining({
        tenant: 'acme',
        subject: 'ana',
        operation: 'erp.get_order',
        outcome: 'ok',
      }),
    );
    expect(forwarded.filter((record) => 'payload' in record)).toEqual([]);

    const { headers, body } = siem.requests.find(({ url }) => url.pathname === '/splunk')!;
    expect(headers.authorization).toBe(`Splunk ${SECRETS.SIEM_TOKEN}`);
    expect(JSON.parse(body.split('\n')[0]!)).toMatchObject({
      sourcetype: 'bx:audit',
      event: { seq: 1 },
    });
  });

  it('gets what it missed while down, from the cursor, after every orchestrator was killed', async () => {
    siemIsDown = true;
    await newSession(open.api, 'ana');
    await eventually(() =>
      /"sink":"lines".*sent to the SIEM again/.test(open.bx.stderr + guarded.bx.stderr),
    );
    await Promise.all([open.bx.stop('SIGKILL'), guarded.bx.stop('SIGKILL')]);

    siemIsDown = false;
    open = await start('orchestrator');
    const numbers = await caughtUp();
    expect(forwarded.slice(0, numbers.length).map(({ seq }) => seq)).toEqual(numbers);
  });
});

describe('logs, traces and metrics', () => {
  it('hold no secret and no business data, at the most talkative level', async () => {
    await open.api.http(CANARY, 'GET /v1/runs');
    await open.api.http('ana', `GET /${CANARY}?q=${CANARY}`);
    await open.api.http('ana', 'POST /v1/runs', `{"goal": ${CANARY}`);
    model.script({ fail: { status: 400, body: { error: { message: `No ${CANARY}` } } } });
    await open.api.http('ana', 'POST /v1/runs', { agent: 'a', goal: CANARY });
    await open.bx.waitFor(/did not succeed/);

    const metrics = await Promise.all(
      [open, worker, proxy].map(({ monitor }) => scrape(monitor, METRICS_TOKEN)),
    );
    await Promise.all([open, worker, proxy].map(({ bx }) => bx.stop()));
    const logs = started.map(({ stdout, stderr }) => stdout + stderr).join('');
    for (const line of logs.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
    expect(logs).toContain(`"traceId":"${TRACE_ID}"`);

    const everything = logs + JSON.stringify([spans(), metrics]);
    const hidden = [CANARY, JWT_SECRET, METRICS_TOKEN, secretOf('ana'), ...Object.values(SECRETS)];
    expect(hidden.filter((text) => everything.includes(text))).toEqual([]);
  });
});

describe('a process', () => {
  it('refuses a schema that a newer bx has migrated', async () => {
    const client = new pg.Client(env.DATABASE_URL);
    await client.connect();
    await client.query(`INSERT INTO bx_migrations (timestamp, name) VALUES (9e12, 'Future')`);
    await client.end();
    for (const command of [['serve', 'worker'], ['migrate']]) {
      expect(await runBx(command, { env })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('migrated by a newer bx (Future)'),
      });
    }
  });
});
