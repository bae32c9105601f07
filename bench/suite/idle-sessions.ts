import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import { AGENT, timeCell } from '../cells.js';
import { rounded, verdict } from '../figures.js';
import { gvisorMemory } from '../gvisor-memory.js';
import { familyOf, pssMb } from '../memory.js';
import type { Rig } from '../rig.js';
import { FIRST_PANDAS_CELL } from './first-result.js';

const TARGET_SHARE = 0.1;
/** A thousand under gVisor would need 75 GB. */
const SESSIONS = { namespaces: 1000, gvisor: 20 };
/** Long enough for every session to be saved, and for Node to collect its garbage. */
const QUIET_MS = 12_000;

export async function idlePython(rig: Rig): Promise<boolean> {
  const count = rig.driver === 'gvisor' ? SESSIONS.gvisor : SESSIONS.namespaces;
  console.log(`Memory of an idle pandas session, with ${count} live`);
  const code = `n = 41\n${FIRST_PANDAS_CELL}`;
  const jupyter = rig.peer('jupyter_kernel', 'live');
  await jupyter.time(code, '42');
  const jupyterMb = pssMb(familyOf(jupyter.pid).slice(1));
  await jupyter.close();

  const { bx, pid } = await rig.up('bare');
  const bxMb = await idleMb(bx, pid, count, [code, 'n + 1']);
  console.table({
    Jupyter: { 'PSS, MB': rounded(jupyterMb), share: 1 },
    bx: { 'PSS, MB': rounded(bxMb), share: rounded(bxMb / jupyterMb) },
  });
  if (rig.driver === 'gvisor') console.table(gvisorMemory(pid));
  return verdict('a tenth', bxMb / jupyterMb <= TARGET_SHARE);
}

/** What each session adds to bx and its sandboxes. Both cells must give 42. */
export async function idleMb(
  bx: BxClient,
  pid: number,
  count: number,
  [first, afterwards]: [string, string],
): Promise<number> {
  await sleep(QUIET_MS);
  const before = pssMb(familyOf(pid));
  const ids: string[] = [];
  while (ids.length < count) {
    const { id } = await bx.createSession(AGENT);
    await timeCell(bx, id, first, '42');
    ids.push(id);
  }
  await sleep(QUIET_MS);
  const eachMb = (pssMb(familyOf(pid)) - before) / count;

  // A session that had been let go would take no memory, and be restored now.
  for (const id of ids) await timeCell(bx, id, afterwards, '42');
  const { items } = await bx.auditPage({ kind: 'session.restored' });
  if (items.length > 0) throw new Error('Some of the sessions were not live.');
  return eachMb;
}
