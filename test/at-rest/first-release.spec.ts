import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, expect, it } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { runBx } from '../support/bx-process.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { Stack } from '../support/stack.js';
import { dumpOf } from '../support/stored-data.js';
import { moveOn } from '../support/waits.js';
import { leaksIn, type MarkedSystems, markedSystems, SECRET_KEY } from './workload.js';

/** What commit bf0ae68 stored of the workload, without snapshots, and what its API then showed. */
const old = JSON.parse(
  gunzipSync(
    readFileSync(join(PACKAGE_ROOT, 'test/fixtures/first-release-data.json.gz')),
  ).toString(),
) as {
  dump: string;
  ids: Record<'sessionId' | 'waitingId' | 'savedId', string>;
  views: { subject: string; path: string; text: string }[];
  receipt: string;
  checkpoint: { records: number; head: string };
};

let stack: Stack;
let systems: MarkedSystems;
let url: string;

const get = (subject: string, path: string) => stack.http(subject, `GET /v1/${path}`);

beforeAll(async () => {
  const server = await startPostgres(scratchDir(), scratchDir());
  atEnd(() => server.close());
  const db = new pg.Client((url = server.url));
  await db.connect();
  await db.query(`CREATE ROLE bx_app NOLOGIN; ${old.dump}`);
  await db.query(`UPDATE public.approvals SET expires_at = NULL WHERE status = 'pending'`);
  await db.end();

  systems = await markedSystems();
  stack = await Stack.start(systems.config, {
    env: { DATABASE_URL: url, BX_SECRET_KEY: SECRET_KEY },
  });
});

it('shows its cells, runs, files, scripts, requests and audit records as they were', async () => {
  const parsed = (text: string) => (text.startsWith('{') ? JSON.parse(text) : { text });
  for (const { subject, path, text } of old.views.filter(({ path }) => !path.endsWith('/events'))) {
    expect([path, parsed((await get(subject, path)).text)]).toMatchObject([path, parsed(text)]);
  }
});

it('has the same audit chain', async () => {
  const { records, head } = old.checkpoint;
  const { json } = await get('bo', `audit/verify?records=${records}&head=${head}`);
  expect([records > 50, json.ok]).toEqual([true, true]);
});

it('replays a receipt from then, and one exported now of the same run', async () => {
  for (const receipt of [old.receipt, (await get('bo', `runs/${old.ids.savedId}/receipt`)).text]) {
    const { exitCode, stdout } = await runBx(['replay', scratchFile('receipt.json', receipt)]);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('1 of 1 replayed cells')]);
  }
});

it('restores a session with its upload, and runs a saved script', async () => {
  const code = '[orders[59]["note"], open("inputs/zqmarked-file.txt").read()]';
  const { value } = await stack.as('ana').execute(old.ids.sessionId, code);
  expect(value).toEqual(['zqmarked-note-60', 'zqmarked-upload']);

  const { json } = await stack.http('ana', 'POST /v1/scripts/note/runs', {
    arguments: { suffix: '!' },
  });
  expect(json.cells.at(-1).value).toBe('zqmarked-note-9!');
});

it('sends the write that was waiting, and then shows no business value in a dump', async () => {
  const waiting = await stack.as('ana').getCell(old.ids.waitingId);
  await stack.as('bo').decide(waiting.approvalId!, { approve: true });
  expect(await moveOn(stack.as('ana'), waiting)).toMatchObject({ value: 'zqmarked-edit' });
  expect([systems.erp.ledger.length, leaksIn(await dumpOf(url))]).toEqual([1, []]);
});
