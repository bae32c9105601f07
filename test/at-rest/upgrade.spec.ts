import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { verifyChain } from '@bx/audit';
import { PACKAGE_ROOT } from '@bx/config';
import { Keyring } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { BxProcess, runBx } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { configFile, Stack } from '../support/stack.js';
import { dumpOf, openDatabase } from '../support/stored-data.js';
import { moveOn } from '../support/waits.js';
import {
  KEYED_CELL,
  leaksIn,
  type MarkedSystems,
  markedSystems,
  PAY,
  SECRET_KEY,
} from './workload.js';

const fixture = (name: string) =>
  gunzipSync(readFileSync(join(PACKAGE_ROOT, 'test/fixtures', name))).toString();

/** What commit d0fe355 stored of the workload, without snapshots, and what its API then showed. */
const old = JSON.parse(fixture('plain-rows.json.gz')) as {
  dump: string;
  ids: Record<'sessionId' | 'keyedId' | 'waitingId' | 'savedId', string>;
  views: { subject: string; path: string; text: string }[];
  checkpoint: { records: number; head: string };
};

const OTHER_KEY = 'y'.repeat(32);

let serverUrl: string;

async function connect(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  return client;
}

async function query(url: string, text: string) {
  const client = await connect(url);
  const results = await client.query(text).finally(() => client.end());
  return [results].flat().at(-1)!.rows;
}

/** Its owner is no superuser, as on a managed server. */
async function restored(name: string, dump: string) {
  await query(serverUrl, `CREATE DATABASE ${name} OWNER owner`);
  const url = serverUrl.replace('//bx@', '//owner@').replace('/postgres?', `/${name}?`);
  await query(url, dump);
  return url;
}

const migrate = (DATABASE_URL: string, env = {}) =>
  runBx(['migrate'], { env: { DATABASE_URL, ...env } });
/** Without the random word of each dump, and the sequence that a rollback does not turn back. */
const contentOf = async (url: string) =>
  (await dumpOf(url)).replace(/^(\\.*restrict|.*bx_migrations_id_seq., \d).*$/gm, '');

beforeAll(async () => {
  const server = await startPostgres(scratchDir(), scratchDir());
  atEnd(() => server.close());
  serverUrl = server.url;
  await query(serverUrl, 'CREATE ROLE bx_app NOLOGIN; CREATE ROLE owner LOGIN IN ROLE bx_app');
});

describe('a database with plain rows', () => {
  let url: string;
  let before: string;

  beforeAll(async () => {
    url = await restored('plain', old.dump);
    await query(
      url,
      `INSERT INTO artifacts SELECT '${old.ids.keyedId}', tenant, cell_id, 'first.txt', 'text/plain', 1,
         'zqmarked-format-1' FROM artifacts;
       INSERT INTO learned_fields SELECT 'acme', 'other', 'erp.get_order', 'zqmarked' || n, 'int', n
         FROM generate_series(1, 1200) n`,
    );
    before = await contentOf(url);
    expect(leaksIn(before).length).toBeGreaterThan(1200);
  });

  it.each([
    ['without the key', {}, 'give `bx migrate` the BX_SECRET_KEY'],
    ['with a wrong key', { BX_SECRET_KEY: OTHER_KEY }, 'not the key that this database'],
  ])('stays as it is %s', async (_how, env, advice) => {
    const { exitCode, stderr } = await migrate(url, env);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(advice)]);
    expect(await contentOf(url)).toBe(before);
  });

  it('stays as it is when the migration is killed after its last table', async () => {
    const blocker = await connect(url);
    await blocker.query(`BEGIN; COMMENT ON FUNCTION append_audit IS 'held'`);
    const bx = new BxProcess(['migrate'], {
      env: { DATABASE_URL: url, BX_SECRET_KEY: SECRET_KEY },
    });
    const blocked = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%DROP FUNCTION append_audit%'`;
    await eventually(async () => (await query(serverUrl, blocked)).length).finally(async () => {
      await bx.stop('SIGKILL');
      await blocker.end();
    });
    expect(await contentOf(url)).toBe(before);
  });

  it('has no business value left after it, even in the files of its tables', async () => {
    expect(await migrate(url, { BX_SECRET_KEY: SECRET_KEY })).toMatchObject({ exitCode: 0 });
    expect(leaksIn(await dumpOf(url))).toEqual([]);

    const asSuperuser = url.replace('//owner@', '//bx@');
    await query(asSuperuser, 'CHECKPOINT');
    const withValues = await query(
      asSuperuser,
      `SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')
         AND position('zqmarked' IN pg_read_binary_file(pg_relation_filepath(oid))) > 0`,
    );
    expect(withValues).toEqual([]);
  });

  describe('once it is migrated', () => {
    let systems: MarkedSystems;
    let stack: Stack;
    const get = (subject: string, path: string) => stack.http(subject, `GET /v1/${path}`);

    beforeAll(async () => {
      // A restore would hold the waiting write, and this is an upgrade.
      await query(url, 'UPDATE installation SET origin = database_origin()');
      systems = await markedSystems();
      const env = { DATABASE_URL: url, BX_SECRET_KEY: SECRET_KEY };
      stack = await Stack.start(systems.config, { env });
    });

    it('shows all that it showed before', async () => {
      const parsed = (text: string) =>
        text.startsWith('{')
          ? JSON.parse(text)
          : {
              lines: text
                .split('\n')
                .map((line): object =>
                  line.startsWith('data: ') ? JSON.parse(line.slice(6)) : { line },
                ),
            };
      for (const { subject, path, text } of old.views) {
        expect([path, parsed((await get(subject, path)).text)]).toMatchObject([path, parsed(text)]);
      }
      expect((await get('ana', `artifacts/${old.ids.keyedId}`)).text).toBe('zqmarked-format-1');
      expect((await get('bo', 'connectors')).text).toContain('zqmarked-reason');
      expect((await get('bo', `runs/${old.ids.savedId}/receipt`)).text).toContain(
        'zqmarked-note-9',
      );
    });

    it('has the same chains, erased payloads included, and finds an old call by business id', async () => {
      const { records, head } = old.checkpoint;
      const verdict = await get('bo', `audit/verify?records=${records}&head=${head}`);
      expect([verdict.json.ok, (await get('gus', 'audit/verify')).json.ok]).toEqual([true, true]);
      expect((await get('bo', 'audit?businessId=7')).text).toContain('zqmarked-note-7');
    });

    it('replays a session, and remembers its requests, its writes and their total', async () => {
      const { sessionId, keyedId } = old.ids;
      const exec = (code: string) => stack.as('ana').execute(sessionId, code);
      const kept = await exec('[orders[59]["note"], open("inputs/zqmarked-file.txt").read()]');
      expect(kept.value).toEqual(['zqmarked-note-60', 'zqmarked-upload']);

      const { body, headers } = KEYED_CELL;
      const again = await stack.http('ana', `POST /v1/sessions/${sessionId}/cells`, body, headers);
      expect(again.json.id).toBe(keyedId);
      expect((await exec(PAY)).error?.code).toBe('duplicate');
      expect(systems.erp.requests).toEqual([]);

      const exceedsTotal = async (amount: number) => {
        const cell = await exec(`bx.erp.pay(amount=${amount})`);
        const { requirements } = await stack.as('bo').decide(cell.approvalId!, { approve: false });
        await moveOn(stack.as('ana'), cell);
        return requirements.some(({ reason }) => reason === 'Large total');
      };
      expect([await exceedsTotal(26480.74), await exceedsTotal(26480.73)]).toEqual([true, false]);
    });

    it('resumes a cell that was waiting', async () => {
      const waiting = await stack.as('ana').getCell(old.ids.waitingId);
      await stack.as('bo').decide(waiting.approvalId!, { approve: true });
      expect(await moveOn(stack.as('ana'), waiting)).toMatchObject({ value: 'zqmarked-edit' });
      expect(leaksIn(await stack.dump())).toEqual([]);
    });

    it('lets no role start with another key', async () => {
      const args = ['up', '--config', configFile(systems.config), '--data-dir', scratchDir()];
      const { exitCode, stderr } = await runBx([...args, '--port', '0'], {
        env: { DATABASE_URL: url, BX_SECRET_KEY: OTHER_KEY },
      });
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining('another BX_SECRET_KEY')]);
    });
  });
});

it('seals what commit bf0ae68 stored, during a rotation too, and its chain still verifies', async () => {
  const url = await restored('first', fixture('waiting-writes.sql.gz'));
  const marks = ['bx.erp.', 'DE89370400440532013000', 'createdBy'];
  expect(leaksIn(await dumpOf(url), marks)).not.toEqual([]);
  const [last] = await query(
    url,
    `SELECT seq::int, encode(hash, 'hex') AS head FROM audit_records ORDER BY seq DESC LIMIT 1`,
  );

  const env = { BX_SECRET_KEY: OTHER_KEY, BX_OTHER_SECRET_KEYS: 'x'.repeat(32) };
  expect(await migrate(url, env)).toMatchObject({ exitCode: 0 });
  expect(leaksIn(await dumpOf(url), marks)).toEqual([]);
  const db = await openDatabase(url, new Keyring(OTHER_KEY));
  const verdict = await verifyChain(db.tenant('acme')).finally(() => db.close());
  expect(verdict).toEqual({ ok: true, records: last.seq, head: last.head });
});
