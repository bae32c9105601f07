import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Database } from '@bx/runtime';
import { AGENT, timeFirstCell } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import { benchFile, type Rig } from '../rig.js';
import { startRoles } from '../roles.js';

const ROUNDS = 7;
const TARGET_RATIO = 3;
const CHECK = 'float(df["j"].sum())';
const SETTLE_MS = 500;
const SNAPSHOT_DEADLINE_MS = 60_000;

/** Each round stops the session's worker, starts another, and times the session's next cell. */
export async function restore(rig: Rig): Promise<boolean> {
  const { databaseUrl, bx, processes, startWorker } = await startRoles(rig);
  const db = rig.add(new Database(databaseUrl));
  const baseline = rig.peer('pickle_load', databaseUrl);
  console.log(`A session with a 100 MB DataFrame on another worker: ${ROUNDS} rounds`);

  const { id } = await bx.createSession(AGENT);
  let cell = await bx.execute(id, readFileSync(benchFile('peers/large_frame.py'), 'utf8') + CHECK);
  const expected = cell.valueText;
  if (!expected) throw new Error(`The frame was not built: ${cell.error?.message}`);

  async function changeWorker(): Promise<void> {
    await snapshotOf(db, cell.id);
    await processes.worker.close();
    processes.worker = await startWorker();
    // A worker that takes a session over has usually been serving others.
    await timeFirstCell(bx, '1', '1');
    await sleep(SETTLE_MS);
  }

  const times = await interleave(
    { rounds: ROUNDS, settleMs: SETTLE_MS },
    {
      'Pickle from Postgres': () => changeWorker().then(() => baseline.time(CHECK, expected)),
      bx: () =>
        timed(expected, async () => {
          cell = await bx.execute(id, CHECK);
          return cell.valueText ?? cell.error?.message;
        }),
    },
  );
  return verdict(`within ${TARGET_RATIO} times as long`, compare(times).bx <= TARGET_RATIO);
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
