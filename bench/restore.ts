import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { startPostgres, startRedis } from '@bx/local';
import { Database, migrate } from '@bx/store';
import { checked, median, printTimes, verdict } from './figures.js';
import type { LineProcess } from './line-process.js';
import type { Rig } from './rig.js';

const ROUNDS = 7;
const TARGET_RATIO = 3;
const CHECK = 'float(df["j"].sum())';
const SETTLE_MS = 500;
const SNAPSHOT_DEADLINE_MS = 60_000;

/** Each round stops the session's worker, starts another, and times the session's next cell. */
export async function restore(rig: Rig): Promise<boolean> {
  const { databaseUrl, bx, serve } = await startRoles(rig);
  const db = rig.add(new Database(databaseUrl));
  const baseline = rig.python('pickle_load.py', databaseUrl);
  console.log(`A session with a 100 MB DataFrame on another worker: ${ROUNDS} interleaved rounds`);

  let { role: worker } = await serve('worker');
  const { id } = await bx.createSession('analyst');
  const setUp = readFileSync(join(PACKAGE_ROOT, 'bench/large_frame.py'), 'utf8');
  let cell = await bx.execute(id, setUp + CHECK);
  const expected = cell.valueText;
  if (!expected) throw new Error(`The frame was not built: ${cell.error?.message}`);

  const [plain, restored]: [number[], number[]] = [[], []];
  for (let round = 0; round <= ROUNDS; round++) {
    await snapshotOf(db, cell.id);
    await worker.close();
    ({ role: worker } = await serve('worker'));
    await warmUp(bx);
    const plainMs = await timePickle(baseline, expected);
    await sleep(SETTLE_MS);

    const startedAt = performance.now();
    cell = await bx.execute(id, CHECK);
    const ms = checked(
      performance.now() - startedAt,
      cell.valueText ?? cell.error?.message,
      expected,
    );
    if (round === 0) continue; // It only warms caches.
    plain.push(plainMs);
    restored.push(ms);
  }

  const ratioOf = (times: number[]): number => median(times) / median(plain);
  printTimes({ 'Pickle from Postgres': plain, 'bx, restored': restored }, 'times as long', ratioOf);
  return verdict(`within ${TARGET_RATIO} times as long`, ratioOf(restored) <= TARGET_RATIO);
}

/** Everything but the worker, each in its own process. */
async function startRoles(rig: Rig) {
  const databaseUrl = rig.add(await startPostgres(rig.folder, rig.folder)).url;
  const env = {
    DATABASE_URL: databaseUrl,
    REDIS_URL: rig.add(await startRedis(rig.folder)).url,
    BX_SECRET_KEY: randomUUID(),
    BX_SOCKET_DIR: rig.folder,
    BX_HOST: '127.0.0.1',
    BX_PORT: '0',
    BX_LOG_LEVEL: 'info',
  };
  await migrate(databaseUrl);

  async function serve(name: string) {
    const role = rig.bx(['serve', name], env, 'stderr');
    for (;;) {
      const line = await role.nextLine();
      if (line.includes('is ready')) return { role, line };
      if (!line.includes('"level":"info"')) console.error(line);
    }
  }
  const [{ line }] = await Promise.all([serve('orchestrator'), serve('proxy')]);
  return { databaseUrl, bx: rig.client(line), serve };
}

/** Without it the session would be rebuilt by replay, which is not what is measured. */
async function snapshotOf(db: Database, cellId: string): Promise<void> {
  const deadline = performance.now() + SNAPSHOT_DEADLINE_MS;
  const query = 'SELECT FROM snapshots WHERE cell_id = $1 AND bytes >= 1e8';
  while ((await db.tenant('bench').query(query, [cellId])).length === 0) {
    if (performance.now() > deadline) throw new Error('The session got no snapshot of 100 MB.');
    await sleep(100);
  }
}

/** A worker that takes a session over has usually been serving others. */
async function warmUp(bx: BxClient): Promise<void> {
  const { id } = await bx.createSession('analyst');
  await bx.execute(id, '1');
  await bx.endSession(id);
  await sleep(SETTLE_MS);
}

async function timePickle(baseline: LineProcess, expected: string): Promise<number> {
  baseline.send(CHECK);
  const { ms, result } = JSON.parse(await baseline.nextLine()) as { ms: number; result: string };
  return checked(ms, result, expected);
}
