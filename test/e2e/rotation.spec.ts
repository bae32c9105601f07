import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Keyring, SEALED_COLUMNS } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { runBx } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { personAt, staffSystem } from '../support/staff-system.js';

const [OLD_KEY, NEW_KEY] = ['o'.repeat(32), 'n'.repeat(32)];
const IBAN_OF_1 = 'bx.staff.get_person(id=1)["iban"]';
const run = promisify(execFile);

let config: object;
let stack: Stack;
let staff: Awaited<ReturnType<typeof staffSystem>>;
let databaseUrl: string;
/** What was made under the old key, before the backup. */
const old = {} as Record<
  'sessionId' | 'token' | 'artifactId' | 'approvalId' | 'waitingId' | 'runId',
  string
>;
const signed = {} as Record<'checkpoint' | 'receipt', string>;
let oldKeyIds: string[];

const api = async (route: string, body?: object) => (await stack.http('ana', route, body)).json;
const exec = (code: string, sessionId = old.sessionId) => stack.as('ana').execute(sessionId, code);
const cli = (...args: string[]) =>
  runBx(args, { env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana') } });
const reseal = (env = {}) =>
  runBx(['reseal'], { env: { DATABASE_URL: databaseUrl, BX_SECRET_KEY: NEW_KEY, ...env } });

async function publishedKeyIds() {
  const [{ items }, { keys }] = [
    await api('GET /v1/audit/keys'),
    await api('GET /v1/tenants/acme/jwks.json'),
  ];
  return items.flatMap(({ keyId }: { keyId: string }, i: number) => [keyId, keys[i].kid]);
}

async function query(url: string, text: string) {
  // Without an address, pg would try whatever listens on its default port.
  if (!url) throw new Error('The backup was not restored.');
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Takes each refresh token once, and gives access tokens that are due for renewal at once. */
function tokenEndpoint() {
  let issued = 0;
  return serve(({ body }, response) => {
    if (new URLSearchParams(body).get('refresh_token') === `refresh-${issued}`) {
      return {
        access_token: `access-${++issued}`,
        token_type: 'Bearer',
        refresh_token: `refresh-${issued}`,
        expires_in: 1,
      };
    }
    response.statusCode = 400;
    return { error: 'invalid_grant' };
  });
}

beforeAll(async () => {
  const [model, tokens] = await Promise.all([startModelServer(), tokenEndpoint()]);
  staff = await staffSystem();
  const auth = {
    type: 'refreshToken',
    tokenUrl: tokens.url,
    clientId: 'bx',
    refreshToken: 'refresh-0',
  };
  config = {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk', 'auditor'], bo: ['admin'] }),
        connectors: { staff: { ...staff.connector, auth }, spare: staff.connector },
        approvals: {
          rules: [
            {
              name: 'Grades',
              operations: ['staff.update_person'],
              when: 'total > 99',
              total: { of: '1', per: 'day' },
            },
          ],
        },
        roles: {
          clerk: { read: ['staff.*'], write: ['staff.update_person'], mask: { iban: 'token' } },
        },
        agents: { a: {} },
      },
    },
  };
  stack = await Stack.start(config, { env: { BX_SECRET_KEY: OLD_KEY } });

  old.sessionId = (await stack.session('ana', 'a')).id;
  await stack.http('ana', `PUT /v1/sessions/${old.sessionId}/files/note.txt`, 'uploaded', {
    'content-type': 'text/plain',
  });
  const cell = await exec(
    `import time\ntime.time()\ncount = len(bx.staff.get_people())\ntoken = ${IBAN_OF_1}\nbx.save([{"a": 7}], "t.csv")\ntoken`,
  );
  expect(cell.error).toBeUndefined();
  Object.assign(old, { token: cell.value, artifactId: cell.artifacts[0]!.id });

  model.script({ calls: ['print(bx.staff.get_person(id=2)["region"])'] }, { text: 'US' });
  old.runId = (await api('POST /v1/runs', { agent: 'a', goal: 'Where?' })).id;
  expect(await api('POST /v1/scripts', { name: 'region', runId: old.runId })).toMatchObject({
    version: 1,
  });
  const waiting = await (
    await stack.session('ana', 'a')
  ).exec('bx.staff.update_person(id=3, body={"grade": 2})');
  await (
    await stack.session('ana', 'a')
  ).exec('print(1)\nbx.staff.update_person(id=4, body={"grade": 2})');
  const asking = await (await stack.session('ana', 'a')).exec('bx.ask("Which plant?")');
  await api(`POST /v1/requests/${asking.requests![0]!.id}/answer`, { result: 'Ulm' });
  await stack.http('bo', 'POST /v1/connectors/spare/disable', { reason: 'Not needed' });
  const leaver = await stack.as('bo').createKey({ subject: 'leaver', roles: [] });
  const schedule = {
    agent: 'a',
    goal: 'Look',
    cron: '0 0 29 2 *',
    timezone: 'UTC',
    metadata: { a: 1 },
  };
  await stack.http('', 'POST /v1/schedules', schedule, {
    authorization: `Bearer ${leaver.secret}`,
  });
  await stack.as('bo').revokeKey(leaver.id);
  await eventually(async () => (await stack.as('bo').schedules())[0]?.notice);
  Object.assign(old, { approvalId: waiting.approvalId, waitingId: waiting.id });

  await eventually(
    async () =>
      (await stack.sql('SELECT FROM snapshots WHERE session_id = $1', [old.sessionId]))[0],
  );
  signed.receipt = scratchFile(
    'receipt.json',
    (await stack.http('ana', `GET /v1/runs/${old.runId}/receipt`)).text,
  );
  signed.checkpoint = scratchFile(
    'checkpoint.json',
    (await stack.http('ana', 'GET /v1/audit/checkpoint')).text,
  );
  oldKeyIds = await publishedKeyIds();
}, 240_000);

beforeAll(async () => {
  const dump = join(scratchDir(), 'bx.dump');
  const source = stack.databaseUrl;
  await run('pg_dump', ['--format=custom', `--file=${dump}`, source]);
  await stack.process.stop('SIGTERM');

  const server = await startPostgres(scratchDir(), scratchDir());
  atEnd(() => server.close());
  await query(
    server.url,
    'CREATE ROLE bx_app NOLOGIN; CREATE ROLE owner LOGIN IN ROLE bx_app; CREATE ROLE runner LOGIN IN ROLE bx_app',
  );
  await query(server.url, 'CREATE DATABASE restored OWNER owner');
  databaseUrl = server.url.replace('//bx@', '//owner@').replace('/postgres?', '/restored?');
  await run('pg_restore', ['--no-owner', '--single-transaction', `--dbname=${databaseUrl}`, dump]);

  const env = {
    DATABASE_URL: databaseUrl,
    BX_SECRET_KEY: NEW_KEY,
    BX_OTHER_SECRET_KEYS: OLD_KEY,
  };
  stack = await Stack.start(config, { env });
}, 240_000);

describe('a backup of a running bx, restored to a new server and started under a new key', () => {
  it('goes on with a session, whose tokens stay the same, as do those of its fork', async () => {
    const check = `[count, open("inputs/note.txt").read(), ${IBAN_OF_1}]`;
    expect(await exec(check)).toMatchObject({ value: [2400, 'uploaded', old.token] });
    const fork = await api(`POST /v1/sessions/${old.sessionId}/fork`, {});
    expect((await exec(IBAN_OF_1, fork.id)).value).toBe(old.token);
  });

  it('gives a new session new tokens, and still restores an old one', async () => {
    const session = await stack.session('ana', 'a');
    const { value } = await session.exec(`bx.staff.get_people(iban="${old.token}")\n${IBAN_OF_1}`);
    expect(value).toMatch(/^tok1/);
    expect(value).not.toBe(old.token);
    expect(staff.requests.map(({ url }) => url.searchParams.get('iban'))).toContain(
      personAt(1).iban,
    );
  });

  it('makes a write that was awaiting approval, once', async () => {
    await stack.http('bo', `POST /v1/approvals/${old.approvalId}/decision`, { approve: true });
    const ended = await eventually(async () => {
      const cell = await api(`GET /v1/cells/${old.waitingId}`);
      return /succeeded|failed/.test(cell.status) && cell;
    });
    expect(ended).toMatchObject({ status: 'succeeded', changes: [{ status: 'applied' }] });
    expect(staff.requests.filter(({ method }) => method === 'PATCH')).toHaveLength(1);
  });

  it('signs with the new key, publishes both, and trusts what the old one signed', async () => {
    const published = await publishedKeyIds();
    expect(published.slice(2)).toEqual(oldKeyIds);
    expect((await api('GET /v1/audit/checkpoint')).signature.keyId).toBe(published[0]);
    expect(await cli('audit', 'verify', '--checkpoint', signed.checkpoint)).toMatchObject({
      exitCode: 0,
    });
    expect(await cli('replay', signed.receipt)).toMatchObject({ exitCode: 0 });
  });

  it('keeps tenants apart and the audit log closed to changes', async () => {
    const runner = databaseUrl.replace('//owner@', '//runner@');
    expect(await query(runner, 'SELECT FROM audit_records')).toEqual([]);
    await expect(query(runner, 'DELETE FROM audit_records')).rejects.toThrow('permission denied');
  });
});

describe('bx reseal', () => {
  it('does not claim success without the old key, or as a user who cannot see the rows', async () => {
    expect(await reseal()).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('not in BX_OTHER_SECRET_KEYS'),
    });
    const DATABASE_URL = databaseUrl.replace('//owner@', '//runner@');
    expect(await reseal({ DATABASE_URL })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('owns the tables'),
    });
  });

  it('seals every kind of data again, back to the old key while bx runs and then to the new', async () => {
    expect(await reseal({ BX_SECRET_KEY: OLD_KEY, BX_OTHER_SECRET_KEYS: NEW_KEY })).toMatchObject({
      exitCode: 0,
    });
    await stack.process.stop();
    const { exitCode, stdout } = await reseal({ BX_OTHER_SECRET_KEYS: OLD_KEY });
    expect({ exitCode, stdout }).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^audit_payloads.sealed_body: [1-9]/m),
    });

    const empty = [];
    for (const { table, column } of SEALED_COLUMNS) {
      const headers = `SELECT DISTINCT tenant, encode(substring(${column} FOR 5), 'hex') AS header FROM ${table} WHERE ${column} IS NOT NULL`;
      const found = await query(databaseUrl, headers);
      if (found.length === 0) empty.push(`${table}.${column}`);
      for (const { tenant, header } of found) {
        expect(header).toBe(new Keyring(NEW_KEY).headerFor(tenant).toString('hex'));
      }
    }
    // Nobody has signed in here, or connected an account.
    expect(empty).toEqual([
      'api_keys.sealed_claims',
      'user_grants.sealed_offer',
      'user_grants.sealed_consent',
    ]);
  });

  it('lets the old key be retired', async () => {
    stack = await Stack.start(config, {
      env: { DATABASE_URL: databaseUrl, BX_SECRET_KEY: NEW_KEY },
    });
    expect(await exec('[count, open("inputs/note.txt").read()]')).toMatchObject({
      value: [2400, 'uploaded'],
    });
    expect((await stack.http('ana', `GET /v1/artifacts/${old.artifactId}`)).text).toContain('7');
    expect(await api('POST /v1/scripts/region/runs', {})).toMatchObject({ status: 'succeeded' });
    // Asked for under the old key, and decided under the new.
    expect(await stack.as('ana').audit({ businessId: '3', cellId: old.waitingId })).toEqual(
      expect.arrayContaining(
        ['approval.requested', 'approval.decided'].map((kind) => expect.objectContaining({ kind })),
      ),
    );

    const verify = ['audit', 'verify', '--checkpoint', signed.checkpoint];
    expect(await cli(...verify)).toMatchObject({ exitCode: 1 });
    expect(await cli(...verify, '--key', oldKeyIds[0]!)).toMatchObject({ exitCode: 0 });
  });
});
