import { globSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import { checked, verdict } from './figures.js';
import type { LineProcess } from './line-process.js';

const SESSIONS = 200;
const TARGET_MB = 3;
/** Long enough for the host to have packed the heaps and collected its garbage. */
const QUIET_MS = 12_000;

const CODE = 'const count = ((n) => () => ++n)(40); count()';

/** What each further session adds to the resident memory of bx and its sandboxes. */
export async function idleMemory(bx: BxClient, up: LineProcess): Promise<boolean> {
  await sleep(QUIET_MS);
  const before = residentMb(up.pid);
  const ids: string[] = [];
  while (ids.length < SESSIONS) {
    const { id } = await bx.createSession('analyst');
    checked(0, (await bx.execute(id, CODE)).valueText, '41');
    ids.push(id);
  }
  await sleep(QUIET_MS);
  const eachMb = (residentMb(up.pid) - before) / SESSIONS;

  for (const id of ids) checked(0, (await bx.execute(id, 'count()')).valueText, '42');
  console.log(`Each of ${SESSIONS} idle sessions takes ${eachMb.toFixed(2)} MB.`);
  return verdict(`under ${TARGET_MB} MB`, eachMb < TARGET_MB);
}

/** Of a process and its descendants, but not of the private Postgres and Redis. */
function residentMb(pid: number): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  if (/^Name:\s+(postgres|redis|valkey)/.test(status)) return 0;
  const children = globSync(`/proc/${pid}/task/*/children`).flatMap((file) =>
    readFileSync(file, 'utf8').split(' ').filter(Boolean).map(Number),
  );
  const ownMb = Number(/^RssAnon:\s+(\d+)/m.exec(status)?.[1] ?? 0) / 1024;
  return children.reduce((sum, child) => sum + residentMb(child), ownMb);
}
