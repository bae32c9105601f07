import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Cell, hasEnded } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { hasSeaweedFs, startSeaweedFs } from '../support/seaweedfs.js';
import { configFile, keysFor, Stack } from '../support/stack.js';

const TABLES = ['files', 'artifacts', 'call_chunks', 'snapshot_chunks'];
const NEW_KEY = 'the-next-secret-key-0123456789-0123456789';
const WORK = `count = len(bx.erp.get_orders())
open("out.txt", "w").write(open("inputs/in.txt").read().upper())`;

let store: Awaited<ReturnType<typeof startSeaweedFs>>;
let stack: Stack;
let acme: object;
/** Made while Postgres still held the blobs. */
let earlier: Cell;
let oldKey: string;

const withStore = (settings = {}, tenant = {}) => ({
  blobs: { s3: { ...store.config, prefix: 'bx/', patienceMs: 1500, ...settings } },
  tenants: { acme: { ...acme, ...tenant } },
});

const blobRows = (): Promise<{ kind: string; object_id: string | null; size: number }[]> =>
  stack.sql(
    TABLES.map((table) => {
      const size = `length(${table === 'call_chunks' ? 'sealed_rows' : 'sealed_bytes'})`;
      return `SELECT '${table}' AS kind, object_id, ${size} AS size FROM ${table}`;
    }).join(' UNION ALL '),
  );

async function workOn(text: string) {
  const session = await stack.session('ana', 'clerk');
  await stack.as('ana').uploadFile(session.id, 'in.txt', Buffer.from(text));
  const cell = await session.exec(WORK);
  expect(cell.error).toBeFalsy();
  await eventually(
    async () => (await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [cell.id])).length,
  );
  return cell;
}

const download = (cell: Cell) => stack.http('ana', `GET /v1/artifacts/${cell.artifacts[0]!.id}`);

/** A fork has no sandbox, so it must read the snapshot. */
async function inFork({ sessionId }: Cell, code: string) {
  const { id } = (await stack.http('ana', `POST /v1/sessions/${sessionId}/fork`, {})).json;
  return stack.as('ana').execute(id, code);
}

(hasSeaweedFs ? describe : describe.skip)('blobs.s3, on SeaweedFS from conda-forge', () => {
  beforeAll(async () => {
    const [erp, started] = await Promise.all([demoErp(), startSeaweedFs()]);
    store = started;
    acme = {
      keys: keysFor({ ana: ['reader'] }),
      connectors: { erp: erp.connector },
      roles: { reader: { read: ['erp.*'] } },
      agents: { clerk: {} },
    };
    stack = await Stack.start({ tenants: { acme } });
    earlier = await workOn('earlier-marker');
    await stack.process.stop();

    oldKey = readFileSync(join(stack.dataDir, 'platform.secret'), 'utf8').trim();
    const env = { BX_SECRET_KEY: NEW_KEY, BX_OTHER_SECRET_KEYS: oldKey };
    stack = await Stack.start(withStore(), { env, dataDir: stack.dataDir });
  });

  it('keeps every kind of new blob there, encrypted, and only its key in Postgres', async () => {
    const cell = await workOn('later-marker');

    const stored = (await blobRows()).filter((row) => row.object_id);
    expect(new Set(stored.map(({ kind }) => kind))).toEqual(new Set(TABLES));
    expect(Math.max(...stored.map(({ size }) => size))).toBeLessThan(100);
    const names = await store.names();
    expect(names.toSorted()).toEqual(stored.map((row) => `bx/acme/${row.object_id}`).toSorted());
    const objects = Buffer.concat(await Promise.all(names.map(store.read)));
    expect(objects.toString('latin1')).not.toMatch(/later-marker/i);

    expect((await download(cell)).text).toBe('LATER-MARKER');
    expect(await inFork(cell, 'count > 1000')).toMatchObject({ value: true, notices: [] });
    expect((await download(earlier)).text).toBe('EARLIER-MARKER');
  });

  it('moves what Postgres holds, and rotates keys, while bx runs', async () => {
    const env = { DATABASE_URL: stack.databaseUrl, BX_SECRET_KEY: NEW_KEY };
    const moved = await runBx(['move-blobs', '--config', stack.configPath], {
      env: { ...env, BX_OTHER_SECRET_KEYS: oldKey },
    });
    expect(moved).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('files: 1 moved') });
    expect((await blobRows()).filter((row) => !row.object_id)).toEqual([]);

    // Back to the first key, so that the objects' keys are sealed anew.
    const resealed = await runBx(['reseal'], {
      env: { ...env, BX_SECRET_KEY: oldKey, BX_OTHER_SECRET_KEYS: NEW_KEY },
    });
    expect(resealed.stdout).toContain('files.sealed_bytes: 2 sealed again\n');
    expect((await download(earlier)).text).toBe('EARLIER-MARKER');
    expect(await inFork(earlier, 'open("inputs/in.txt").read(), count > 1000')).toMatchObject({
      value: ['earlier-marker', true],
      notices: [],
    });
  });

  it("refuses an object that was put in another's place", async () => {
    const [own, other] = (
      await stack.sql('SELECT object_id FROM artifacts ORDER BY id = $1 DESC', [
        earlier.artifacts[0]!.id,
      ])
    ).map((row) => `bx/acme/${row.object_id}`);
    await store.write(own!, await store.read(other!));
    expect((await download(earlier)).json.code).toBe('data_damaged');
  });

  it('tells the doctor of a wrong secret, without showing it', async () => {
    const credentials = { accessKeyId: 'bx', secretAccessKey: 'not-the-secret' };
    const config = configFile(withStore({ credentials }));
    const { stdout } = await runBx(['doctor', '--json', '--config', config]);
    expect(JSON.parse(stdout).findings).toContainEqual({
      check: 'Object store',
      status: 'failed',
      detail: expect.stringMatching(/signature/i),
    });
    expect(stdout).not.toContain('not-the-secret');
  });

  it('outlasts an outage: callers are told, and code never sees it', async () => {
    const session = await stack.session('ana', 'clerk');
    await session.exec('kept = 41');
    await store.kill();

    const upload = await stack.http('ana', `PUT /v1/sessions/${session.id}/files/a.txt`, 'a');
    expect([upload.status, upload.json.code]).toEqual([503, 'storage_unavailable']);
    const code = `try:
    seen = len(bx.erp.get_orders()) > 1000
except bx.Error as error:
    seen = error.code
open("late.txt", "w").write("late")
[kept + 1, seen, os.listdir("inputs") if os.path.isdir("inputs") else []]`;
    const route = `POST /v1/sessions/${session.id}/cells?wait=false`;
    const { id } = (await stack.http('ana', route, { code: `import os\n${code}` })).json;
    await eventually(
      async () =>
        (await stack.sql('SELECT FROM cells WHERE id = $1 AND attempts > 1', [id])).length,
    );
    store.start();

    const cell = await eventually(async () => {
      const { json } = await stack.http('ana', `GET /v1/cells/${id}`);
      return hasEnded(json.status) && json;
    });
    expect(cell).toMatchObject({ status: 'succeeded', value: [42, true, []] });
    expect((await download(cell)).text).toBe('late');
  });

  it('deletes the objects of what retention erases', async () => {
    const owned = (await blobRows()).map((row) => `bx/acme/${row.object_id}`);
    expect(await store.names()).toEqual(expect.arrayContaining(owned));

    for (const { id } of await stack.sql('SELECT id FROM sessions'))
      await stack.as('ana').endSession(id);
    expect(await stack.reconfigure(withStore({}, { retention: '1s' }))).toBe('reloaded');
    await eventually(async () => (await blobRows()).length === 0);
    await eventually(async () => !(await store.names()).some((name) => owned.includes(name)));
  });
});
