import { beforeAll, describe, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import type { PrivateServer } from '../../apps/cli/src/local/private-server.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { BxProcess, runBx } from '../support/bx-process.js';
import { demoErp, JWT_SECRET } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { Api, configFile, keysFor } from '../support/stack.js';

/** Each role is given only its own secrets, and must start without the others'. */
const SECRETS = {
  orchestrator: { MODEL_KEY: 'model-key' },
  proxy: { ERP_SECRET: JWT_SECRET },
  worker: {},
};
const CALL = 'bx.erp.get_order(id=1)["order_id"]';

const [dataDir, serverSockets] = [scratchDir(), scratchDir()];
let postgres: PrivateServer;
let redis: PrivateServer;
let model: Awaited<ReturnType<typeof startModelServer>>;
let env: Record<string, string>;
let api: Api;
const roles = {} as Record<keyof typeof SECRETS, BxProcess>;

async function start(role: keyof typeof SECRETS, more = {}) {
  const bx = (roles[role] = new BxProcess(['serve', role], {
    env: { ...env, ...SECRETS[role], ...more },
  }));
  atEnd(() => bx.stop());
  await bx.waitFor(/is ready/);
  if (role === 'orchestrator') api = new Api(await bx.url());
  return bx;
}

const ready = () => eventually(async () => (await api.http('ana', 'GET /readyz')).json.ok);
const post = (sessionId: string, code: string, query = '') =>
  api.http('ana', `POST /v1/sessions/${sessionId}/cells${query}`, { code });
const cellWhen = (id: string, status: RegExp) =>
  eventually(async () => {
    const { json } = await api.http('ana', `GET /v1/cells/${id}`);
    return status.test(json.status) && json;
  });

beforeAll(async () => {
  [postgres, redis] = [
    await startPostgres(dataDir, serverSockets),
    await startRedis(serverSockets),
  ];
  atEnd(() => Promise.all([postgres.close(), redis.close()]));
  model = await startModelServer();
  const { connector } = await demoErp();
  const config = configFile({
    models: { default: { baseUrl: model.url, model: 'stand-in', apiKey: '${MODEL_KEY}' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst', 'auditor'] }),
        connectors: { erp: { ...connector, auth: { ...connector.auth, secret: '${ERP_SECRET}' } } },
        roles: { analyst: { read: ['erp.*'], writeUnattended: ['erp.add_note'] } },
        agents: { buyer: { limits: { timeoutMs: 100_000 } } },
      },
    },
  });
  env = {
    BX_CONFIG: config,
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    BX_SOCKET_DIR: scratchDir(),
    BX_PORT: '0',
    BX_SECRET_KEY: 'x'.repeat(32),
  };
});

describe('three roles in three processes', () => {
  it('refuse to start before bx migrate', async () => {
    expect((await runBx(['serve', 'worker'], { env })).stderr).toContain('Run `bx migrate`');
    expect(await runBx(['migrate'], { env })).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('up to date'),
    });
  });

  it('refuse cells while there is no worker', async () => {
    await Promise.all([start('orchestrator'), start('proxy')]);
    const { id } = await api.session('ana', 'buyer');
    expect((await post(id, '1')).json).toMatchObject({ status: 503, code: 'worker_unavailable' });
    expect(await api.http('ana', 'GET /readyz')).toMatchObject({
      status: 503,
      json: { problems: ['No worker is running.'] },
    });
  });

  it('have no worker that would run code without isolation', async () => {
    const worker = await runBx(['serve', 'worker'], { env: { ...env, PATH: scratchDir() } });
    expect(worker).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('bubblewrap (bwrap) cannot be started'),
    });
  });

  it('do the main job', async () => {
    await start('worker');
    model.script({ calls: [CALL] }, { text: 'One.' });
    expect(await api.as('ana').run({ agent: 'buyer', goal: 'Go' })).toMatchObject({
      answer: 'One.',
      cells: [{ value: 1 }],
    });
  });

  it('send each cell to the worker that owns its session', async () => {
    const first = roles.worker;
    const second = await start('worker');
    const sessions = await Promise.all([0, 1, 2, 3, 4, 5].map(() => api.session('ana', 'buyer')));
    await Promise.all(sessions.map((session) => session.exec('n = 0')));
    for (let round = 1; round <= 3; round++) {
      const cells = await Promise.all(sessions.map((session) => session.exec(`n += ${CALL}; n`)));
      expect(cells.map(({ value }) => value)).toEqual(Array(6).fill(round));
    }
    expect(await second.stop()).toBe(0);
    roles.worker = first;
  });
});

describe('when something is down, the error says which, and work resumes after', () => {
  it('the proxy', async () => {
    const session = await api.session('ana', 'buyer');
    await session.exec('kept = 41');
    await roles.proxy.stop('SIGKILL');
    expect((await session.exec(CALL)).error).toMatchObject({ code: 'proxy_unavailable' });

    await start('proxy');
    expect((await session.exec(`kept + ${CALL}`)).value).toBe(42);
  });

  it('the proxy, for longer than a new cell waits, which a run outlasts', async () => {
    await roles.proxy.stop('SIGKILL');
    model.script({ calls: [CALL] }, { text: 'One.' });
    const client = api.as('ana');
    const { id } = await client.run({ agent: 'buyer', goal: 'Go' }, { wait: false });
    await eventually(async () => (await client.audit({ runId: id, kind: 'cell.started' }))[1]);

    await start('proxy');
    await eventually(async () => (await client.getRun(id)).status !== 'running');
    expect(await client.getRun(id)).toMatchObject({ answer: 'One.', cells: [{ value: 1 }] });
  });

  it('Redis', async () => {
    const session = await api.session('ana', 'buyer');
    await session.exec('kept = 42');
    await redis.close();
    await eventually(async () => !(await api.http('ana', 'GET /readyz')).json.ok);
    expect((await post(session.id, '1')).json).toMatchObject({
      status: 503,
      code: 'queue_unavailable',
      detail: expect.stringMatching(/^Redis/),
    });
    expect((await runBx(['serve', 'worker'], { env })).stderr).toMatch(/^bx: Redis is unavailable/);

    redis = await startRedis(serverSockets);
    await ready();
    expect((await session.exec('kept')).value).toBe(42);
  });

  it('Redis, frozen', async () => {
    const session = await api.session('ana', 'buyer');
    process.kill(redis.pid, 'SIGSTOP');
    const { json } = await post(session.id, '1').finally(() => process.kill(redis.pid, 'SIGCONT'));
    expect(json).toMatchObject({
      code: 'queue_unavailable',
      detail: expect.stringMatching(/^Redis is unavailable: it does not answer/),
    });
    await ready();
    expect(
      await cellWhen(/Cell (\S+) is stored/.exec(json.detail)![1]!, /succeeded|failed/),
    ).toMatchObject({ value: 1 });
  });

  it("Redis's data", async () => {
    const session = await api.session('ana', 'buyer');
    await session.exec('kept = 42');
    roles.worker.child.kill('SIGSTOP');
    const { id } = (await post(session.id, 'kept', '?wait=false')).json;
    const client = new Redis(redis.url);
    await client.flushall().finally(() => client.disconnect());
    roles.worker.child.kill('SIGCONT');
    expect(await cellWhen(id, /succeeded|failed/)).toMatchObject({ value: 42 });
  });

  it('Postgres, even in the middle of a cell', async () => {
    const session = await api.session('ana', 'buyer');
    const { id } = (await post(session.id, 'import time; time.sleep(1); "survived"', '?wait=false'))
      .json;
    await eventually(async () => (await api.as('ana').audit({ cellId: id })).length);
    await postgres.close();
    expect((await post(session.id, '1')).json).toMatchObject({
      status: 503,
      code: 'database_unavailable',
      detail: expect.stringMatching(/^Postgres/),
    });
    expect((await runBx(['serve', 'worker'], { env })).stderr).toMatch(
      /^bx: Postgres is unavailable/,
    );

    postgres = await startPostgres(dataDir, serverSockets);
    await ready();
    expect(await cellWhen(id, /succeeded|failed/)).toMatchObject({ value: 'survived' });
  });

  it('the worker, whose cell goes on elsewhere without calling the ERP again', async () => {
    const session = await api.session('ana', 'buyer');
    await session.exec('kept = 41');
    const { id } = (
      await post(session.id, `one = ${CALL}; import time; time.sleep(3); kept + one`, '?wait=false')
    ).json;
    await eventually(async () => (await api.as('ana').audit({ cellId: id, kind: 'call' })).length);
    await new Promise((resolve) => setTimeout(resolve, 500));
    await roles.worker.stop('SIGKILL');
    await start('worker');

    expect(await cellWhen(id, /failed|succeeded/)).toMatchObject({ value: 42 });
    expect(await api.as('ana').audit({ cellId: id, kind: 'cell.started' })).toHaveLength(2);
    expect(await api.as('ana').audit({ cellId: id, kind: 'call' })).toHaveLength(1);
  });

  it('a worker that was frozen, which cannot act for the session it lost', async () => {
    const session = await api.session('ana', 'buyer');
    const code =
      'import time; time.sleep(2); bx.erp.add_note(id=2, text="frozen"); len(bx.erp.get_notes(id=2))';
    const { id } = (await post(session.id, code, '?wait=false')).json;
    await cellWhen(id, /running/);
    const frozen = roles.worker;
    frozen.child.kill('SIGSTOP');
    await start('worker');
    const cell = await cellWhen(id, /failed|succeeded/).finally(() => frozen.child.kill('SIGCONT'));

    expect(cell).toMatchObject({ value: 1 });
    expect(await frozen.stop()).toBe(0);
    expect((await session.exec('len(bx.erp.get_notes(id=2))')).value).toBe(1);
    expect(await api.as('ana').getCell(id)).toEqual(cell);
  });

  it('the orchestrator, whose run goes on without asking the model or running a cell twice', async () => {
    model.script(
      { calls: ['import time; time.sleep(2); bx.erp.add_note(id=1, text="once")'] },
      { text: 'Noted.' },
    );
    const { id } = await api.as('ana').run({ agent: 'buyer', goal: 'Go' }, { wait: false });
    await eventually(async () => (await api.as('ana').getRun(id)).cells.length);
    await roles.orchestrator.stop('SIGKILL');
    await start('orchestrator');

    await eventually(async () => (await api.as('ana').getRun(id)).status !== 'running');
    expect(await api.as('ana').getRun(id)).toMatchObject({
      answer: 'Noted.',
      steps: 2,
      cells: [{ status: 'succeeded' }],
    });
    expect(await api.as('ana').audit({ runId: id, kind: 'call.intent' })).toHaveLength(1);
    expect(await api.as('ana').verifyAudit()).toMatchObject({ ok: true });
  });
});
