import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import type { NewSchedule } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { BxProcess } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const SECRET = `whsec_${randomBytes(32).toString('base64')}`;
/** Tests move its tick into the past, and so wait for no clock. */
const YEARLY = { cron: '0 0 1 7 *', timezone: 'UTC' };
const WRITE = 'bx.stock.update_part(id=1, body={"name": "Bolt"})';

let stack: Stack;
let hooks: Awaited<ReturnType<typeof serve>>;
let model: Awaited<ReturnType<typeof startModelServer>>;
let stock: Awaited<ReturnType<typeof stockSystem>>;

function config(roles = {}) {
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({
          ann: ['clerk'],
          tom: ['temp'],
          app: ['clerk', 'assistant'],
          root: ['admin'],
          masked: ['auditor', 'no_prices'],
        }),
        connectors: { stock: stock.connector },
        roles: {
          clerk: { read: ['stock.*'], write: ['stock.*'] },
          temp: { read: ['stock.*'] },
          assistant: { actFor: ['*'] },
          no_prices: { mask: { price: 'redact' } },
          ...roles,
        },
        agents: { buyer: {} },
        webhooks: [{ url: hooks.url, secret: SECRET }],
      },
      small: {
        keys: keysFor({ sam: ['clerk'] }),
        roles: { clerk: {} },
        agents: { buyer: {} },
        quotas: { concurrency: 1 },
      },
    },
  };
}

const ann = () => stack.as('ann');
const root = () => stack.as('root');
const schedule = (more: Partial<NewSchedule> = {}, client = ann()) =>
  client.createSchedule({ ...YEARLY, ...(more.goal ? {} : { script: 'double' }), ...more });
const makeDue = (id: string, ago = '1 second') =>
  stack.sql(`UPDATE schedules SET next_at = date_trunc('ms', now()) - $2::interval WHERE id = $1`, [
    id,
    ago,
  ]);
const history = (id: string, length: number, client = root()) =>
  eventually(async () => {
    const ticks = await client.scheduleHistory(id);
    return ticks.length >= length && ticks.toReversed();
  });
const ended = (id: string) =>
  eventually(async () => {
    const run = await root().getRun(id);
    return !!run.endedAt && run;
  });
const paused = (id: string) =>
  eventually(async () => {
    const found = await root().getSchedule(id);
    return found.status === 'paused' && found;
  });
const message = (type: string, id: string) =>
  eventually(
    () =>
      hooks.requests
        .filter(({ body }) => body.includes(id))
        .map(({ body }) => JSON.parse(body))
        .find((one) => one.type === type)?.data,
  );

beforeAll(async () => {
  [hooks, model, stock] = await Promise.all([serve(() => ({})), startModelServer(), stockSystem()]);
  stack = await Stack.start(config());
  const save = (name: string, code: string, parameters = [] as { name: string }[]) =>
    ann().saveScript({ name, agent: 'buyer', cells: [{ code }], parameters });
  await save('double', 'text = "a"\ntext * 2', [{ name: 'text' }]);
  await save('look', 'bx.stock.get_part(id=1)["id"]');
  await save('rename', WRITE);
});

describe('a schedule', () => {
  it('runs the version that it was made with, and passes on its arguments and metadata', async () => {
    await ann().saveScript({
      name: 'echo',
      agent: 'buyer',
      cells: [{ code: 'text = "a"\ntext' }],
      parameters: [{ name: 'text' }],
    });
    const metadata = { team: 'label-of-team' };
    const { id, nextRunAt } = await schedule({
      script: 'echo',
      arguments: { text: 'sealed-word' },
      metadata,
    });
    expect(nextRunAt).toMatch(/-07-01T00:00:00.000Z$/);
    await ann().saveScript({ name: 'echo', agent: 'buyer', cells: [{ code: '2' }] });
    await makeDue(id);

    const [tick] = await history(id, 1);
    expect(await ended(tick!.runId!)).toMatchObject({
      subject: 'ann',
      scheduleId: id,
      output: 'sealed-word',
      metadata,
    });
    expect(await ann().schedules({ metadata })).toMatchObject([{ id, lastRunId: tick!.runId }]);
    expect(await stack.dump()).not.toMatch(/sealed-word|label-of-team/);
  });

  it('catches up with one run of its goal, however many ticks were missed', async () => {
    model.script({ text: 'All is well.' });
    const { id } = await schedule({ agent: 'buyer', goal: 'Is all well?' });
    await makeDue(id, '5 years');

    const ticks = await history(id, 2);
    expect(ticks.map(({ outcome }) => outcome)).toEqual(['started', 'missed']);
    expect((await ended(ticks[0]!.runId!)).answer).toBe('All is well.');
    expect(Date.parse((await ann().getSchedule(id)).nextRunAt!)).toBeGreaterThan(Date.now());
  });

  it('starts nothing while its last run is open', async () => {
    const { id } = await schedule({ script: 'rename', cron: '* * * * * *', metadata: { job: 7 } });
    const [first] = await history(id, 1);
    expect(await message('approval.needed', first!.runId!)).toMatchObject({ metadata: { job: 7 } });
    await eventually(async () =>
      (await history(id, 1)).some(({ outcome }) => outcome === 'overlapped'),
    );
    await expect(ann().runSchedule(id)).rejects.toMatchObject({ code: 'conflict' });

    await ann().pauseSchedule(id);
    expect((await history(id, 1)).filter(({ runId }) => runId)).toHaveLength(1);
    await ann().cancelRun(first!.runId!);
  });

  it('can be paused, run by hand, resumed and deleted, all on the record', async () => {
    const { id, nextRunAt } = await schedule();
    expect(await ann().pauseSchedule(id)).not.toHaveProperty('nextRunAt');
    const run = await root().runSchedule(id, { idempotencyKey: 'once' });
    expect(run).toMatchObject({ subject: 'ann', output: 'aa' });
    expect((await root().runSchedule(id, { idempotencyKey: 'once' })).id).toBe(run.id);
    expect(await ann().scheduleHistory(id)).toEqual([
      { at: expect.any(String), outcome: 'started', runId: run.id, status: 'succeeded' },
    ]);
    expect(await ann().resumeSchedule(id)).toMatchObject({ status: 'active', nextRunAt });
    await ann().deleteSchedule(id);

    await expect(ann().getSchedule(id)).rejects.toMatchObject({ code: 'not_found' });
    const records = (await root().audit({})).filter(
      ({ kind, detail }) => kind.startsWith('schedule') && detail.scheduleId === id,
    );
    expect(records.map(({ kind, subject }) => `${subject} ${kind.slice(9)}`)).toEqual([
      ...['ann created', 'ann paused', 'root run_requested', 'ann resumed', 'ann deleted'],
    ]);
  });

  it('pauses with a notice when its key is revoked, until its owner resumes it with another', async () => {
    const newKey = async () => {
      const { id, secret } = await root().createKey({ subject: 'kim', roles: ['clerk'] });
      return { id, client: new BxClient(stack.url, secret) };
    };
    const key = await newKey();
    const { id } = await schedule({ metadata: { team: 'x' } }, key.client);
    await root().revokeKey(key.id);

    expect((await paused(id)).notice?.message).toContain('access of kim');
    expect(await message('schedule.paused', id)).toEqual({
      tenant: 'acme',
      scheduleId: id,
      subject: 'kim',
      code: 'forbidden',
      metadata: { team: 'x' },
    });
    expect(await root().audit({ kind: 'schedule.paused', subject: 'bx' })).toMatchObject([
      { detail: { scheduleId: id, code: 'forbidden' } },
    ]);
    await expect(root().resumeSchedule(id)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(root().runSchedule(id)).rejects.toMatchObject({ code: 'forbidden' });

    expect(await (await newKey()).client.resumeSchedule(id)).not.toHaveProperty('notice');
    await makeDue(id);
    expect(await history(id, 1)).toMatchObject([{ outcome: 'started' }]);
  });

  it('pauses at its tick when its owner has lost the rights that it needs', async () => {
    const tom = stack.as('tom');
    const made = [
      await schedule({ script: 'look' }, tom),
      await schedule({ agent: 'buyer', goal: 'Look' }, tom),
    ];
    await stack.reconfigure(config({ temp: {} }));
    for (const { id } of made) await makeDue(id);

    for (const { id } of made) {
      expect((await paused(id)).notice?.message).toMatch(/may (no longer )?use/);
      expect(await tom.scheduleHistory(id)).toMatchObject([{ outcome: 'refused' }]);
    }
    expect(await tom.runs()).toEqual([]);
  });

  it('acts for a person, if its owner may, and for as long as that person has access', async () => {
    const lee = await root().createKey({ subject: 'lee', roles: ['clerk'] });
    const wanted = { script: 'look', onBehalfOf: 'lee' };
    await expect(schedule(wanted)).rejects.toMatchObject({ code: 'forbidden' });
    const { id } = await schedule(wanted, stack.as('app'));
    await makeDue(id);
    const [tick] = await history(id, 1);
    expect(await ended(tick!.runId!)).toMatchObject({
      subject: 'app',
      onBehalfOf: 'lee',
      output: 1,
    });

    await root().revokeKey(lee.id);
    await makeDue(id, '1 day');
    expect((await paused(id)).notice?.message).toContain('"lee"');
  });

  it('holds a tick while a quota is full, and then runs it', async () => {
    const sam = stack.as('sam');
    await sam.saveScript({ name: 'double', agent: 'buyer', cells: [{ code: '2' }] });
    await sam.saveScript({
      name: 'spin',
      agent: 'buyer',
      cells: [{ code: 'import time\ntime.sleep(600)' }],
    });
    const busy = await sam.runScript('spin', {}, { wait: false });
    const { id } = await schedule({}, sam);
    await makeDue(id);

    const held = await eventually(async () => (await sam.getSchedule(id)).notice);
    expect(held.code).toBe('quota_exceeded');
    await sam.cancelRun(busy.id);
    expect(await history(id, 1, sam)).toMatchObject([{ outcome: 'started' }]);
    expect(await sam.getSchedule(id)).not.toHaveProperty('notice');
  });

  it('runs a tick once when two orchestrators reach it together, and when one is killed at it', async () => {
    const env = {
      BX_CONFIG: stack.configPath,
      BX_PORT: '0',
      BX_SECRET_KEY: readFileSync(join(stack.dataDir, 'platform.secret'), 'utf8').trim(),
      DATABASE_URL: stack.databaseUrl,
      REDIS_URL: join(stack.dataDir, 'run/redis.sock'),
    };
    const replica = new BxProcess(['serve', 'orchestrator'], { env });
    atEnd(() => replica.stop());
    await replica.waitFor(/is ready/);
    const waiting = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%schedule%'`;

    for (const meanwhile of [() => undefined, () => replica.stop('SIGKILL')]) {
      const { id } = await schedule();
      await stack.withConnection(async (blocker) => {
        await blocker.query('BEGIN; LOCK schedule_ticks IN EXCLUSIVE MODE');
        await makeDue(id);
        await eventually(async () => (await stack.sql(waiting)).length >= 2);
        await meanwhile();
      });
      const [tick] = await history(id, 1);
      expect((await ended(tick!.runId!)).status).toBe('succeeded');
      expect((await ann().runs()).filter(({ scheduleId }) => scheduleId === id)).toHaveLength(1);
      expect(await ann().scheduleHistory(id)).toHaveLength(1);
    }
    expect(stack.process.stderr + replica.stderr).not.toContain('sweep of schedules');
  });

  it.each([
    [{ cron: 'often' }, 'cron'],
    [{ cron: '0 0 * * *\0' }, 'cron'],
    [{ timezone: 'Berlin' }, 'timezone'],
    [{ timezone: '+02:00' }, 'timezone'],
    [{ timezone: undefined }, 'timezone'],
    [{ script: undefined }, 'script'],
    [{ script: 'unsaved' }, 'script'],
    [{ version: 9 }, 'version'],
    [{ goal: 'Both' }, 'goal'],
    [{ script: undefined, goal: 'Alone' }, 'agent'],
    [{ script: undefined, goal: 'Who?', agent: 'nobody' }, 'agent'],
    [{ script: undefined, goal: 'A', agent: 'buyer', answerSchema: { type: 'x' } }, 'answerSchema'],
    [{ arguments: { text: 1 } }, 'arguments'],
    [{ metadata: { a: {} } }, 'metadata.a'],
  ])('refuses %j, and names %s', async (change, field) => {
    const before = (await ann().schedules()).length;
    const { status, json } = await stack.http('ann', 'POST /v1/schedules', {
      ...YEARLY,
      script: 'double',
      ...change,
    });
    expect([Math.floor(status / 100), json.detail]).toEqual([4, expect.stringContaining(field)]);
    expect(await ann().schedules()).toHaveLength(before);
  });
});

describe('metadata', () => {
  const label = (metadata: object, sessionId?: string) =>
    ann().runScript('double', { metadata: metadata as Record<string, string>, sessionId });
  const found = async (metadata: Record<string, string>, client = ann()) =>
    (await client.runs({ metadata })).map(({ id }) => id);

  it('is returned, found by all of its pairs, and carried in webhooks and the trail', async () => {
    const metadata = { ticket: 'T-1', 'a[b]=&': '订单\0', n: 7, urgent: true };
    const session = await ann().createSession('buyer', {
      metadata: { chat: 'C-1', ticket: 'T-0' },
    });
    const run = await label(metadata, session.id);
    const other = await label({ ticket: 'T-1', n: 8 });

    expect(run.metadata).toEqual(metadata);
    expect(await found({ ticket: 'T-1' })).toEqual([other.id, run.id]);
    expect(await found({ n: '7', urgent: 'true', 'a[b]=&': '订单\0' })).toEqual([run.id]);
    expect(await found({ n: 'T-1' })).toEqual([]);
    expect(await found({ ticket: 'T-1' }, stack.as('tom'))).toEqual([]);
    const fork = await ann().forkSession(session.id);
    expect((await ann().sessionsPage({ metadata: { chat: 'C-1' } })).items).toEqual([
      fork,
      session,
    ]);

    expect((await message('run.ended', run.id)).metadata).toEqual({ chat: 'C-1', ...metadata });
    const trail = await root().audit({ sessionId: session.id });
    const payloadOf = (kind: string) => trail.find((record) => record.kind === kind)?.payload;
    expect(payloadOf('session.created')).toEqual({ metadata: session.metadata });
    expect(payloadOf('run.started')).toMatchObject({ metadata });
  });

  it("reaches the webhooks of a run's subtasks", async () => {
    await ann().saveScript({
      name: 'outer',
      agent: 'buyer',
      cells: [{ code: 'bx.scripts.look()' }],
    });
    const { children } = await ann().runScript('outer', { metadata: { ticket: 'T-2' } });
    expect((await message('run.ended', children[0]!.id)).metadata).toEqual({ ticket: 'T-2' });
  });

  it('is neither shown to nor found by a viewer whose masks hide it', async () => {
    const masked = stack.as('masked');
    const [open, priced] = [
      await label({ batch: 'B' }),
      await label({ batch: 'B', price: '4711.25' }),
    ];
    const session = await ann().createSession('buyer', { metadata: { price: '4711.25' } });

    expect(await masked.getRun(priced.id)).not.toHaveProperty('metadata');
    expect(await masked.getSession(session.id)).not.toHaveProperty('metadata');
    expect(await masked.runsPage({ metadata: { batch: 'B' }, limit: 1 })).toMatchObject({
      items: [{ id: open.id }],
      nextCursor: null,
    });
    expect((await masked.sessionsPage({ metadata: { price: '4711.25' } })).items).toEqual([]);
    expect(JSON.stringify(await masked.audit({}))).not.toContain('4711.25');
  });

  it('is erased with its run', async () => {
    const session = await ann().createSession('buyer', { metadata: { who: 'erase-me-session' } });
    const run = await label({ who: 'erase-me-run' }, session.id);
    expect(await stack.everythingStored()).toMatch(/erase-me-run/);
    await root().eraseRun(run.id);
    await eventually(async () => !(await ann().getRun(run.id)).metadata);

    expect(await stack.everythingStored()).not.toMatch(/erase-me/);
    expect(await found({ who: 'erase-me-run' })).toEqual([]);
    expect((await root().verifyAudit()).ok).toBe(true);
  });

  it.each([
    '"text"',
    '["a"]',
    '{"":"a"}',
    '{"__proto__":"a"}',
    JSON.stringify({ a: 'x'.repeat(1001) }),
    JSON.stringify({ ...Array(51).fill('a') }),
  ])('refuses what is past its limits, case %#', async (text) => {
    const { status, json } = await stack.http(
      'ann',
      'POST /v1/sessions',
      `{"agent":"buyer","metadata":${text}}`,
    );
    expect([status, json.detail]).toEqual([400, expect.stringContaining('metadata')]);
  });
});
