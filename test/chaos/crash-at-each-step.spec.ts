import { type Approval, type Cell, hasEnded } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { keysFor } from '../support/stack.js';
import { Cluster } from './cluster.js';
import { HeldLoop, NEW_DATE, PHASES } from './held-loop.js';
import { HeldWrite, type Step, STEPS } from './held-write.js';
import { type Connector, CONNECTORS, relayedErp } from './relayed-erp.js';

type Victim = 'proxy' | 'worker';

/** Where a person must be asked. A look-up can prove only that a write did happen. */
const DOUBTS: Record<Victim, Partial<Record<Step, Connector[]>>> = {
  proxy: {
    'after the intent': ['searchable', 'plain'],
    'after the ERP applied it': ['plain'],
    'after the reply': ['plain'],
  },
  // The proxy outlives the worker, and stores the reply that it has.
  worker: { 'after the intent': ['searchable', 'plain'], 'after the ERP applied it': ['plain'] },
};

const byOrder = new Map<number, HeldWrite | HeldLoop>();
let erp: Awaited<ReturnType<typeof relayedErp>>;
let cluster: Cluster;

beforeAll(async () => {
  erp = await relayedErp(({ url, body }, forward) => {
    const orderId = Number(url.pathname.split('/')[2]);
    return byOrder.get(orderId)!.interfere(forward, orderId, body);
  });
  const acme = {
    keys: keysFor({ ana: ['clerk', 'auditor'], bo: ['approver'] }),
    connectors: erp.connectors,
    roles: { clerk: { read: ['*'], write: ['*.update_order'], writeUnattended: ['*.add_note'] } },
    agents: { clerk: {} },
  };
  cluster = await Cluster.start({ tenants: { acme } }, 1);
});

async function submit(code: string): Promise<string> {
  const session = await cluster.request('ana', 'POST /v1/sessions', { agent: 'clerk' });
  const route = `POST /v1/sessions/${session.json.id}/cells?wait=false`;
  return (await cluster.request('ana', route, { code })).json.id;
}

async function start(write: HeldWrite) {
  write.cellId = await submit(write.code);
  await eventually(() => write.isHeld);
}

/** Follows a cell to its end, and approves whatever it asks. */
function approveToEnd(loop: HeldLoop, cellId: string): Promise<Cell> {
  const approvalIds = new Set<string>();
  return eventually(async () => {
    const cell: Cell = (await cluster.request('ana', `GET /v1/cells/${cellId}`)).json;
    if (!cell.approvalId || approvalIds.has(cell.approvalId)) return hasEnded(cell.status) && cell;
    approvalIds.add(cell.approvalId);
    const route = `/v1/approvals/${cell.approvalId}`;
    const { changes }: Approval = (await cluster.request('bo', `GET ${route}`)).json;
    loop.approved.push(...changes.map((one) => `${one.arguments.id} ${one.arguments.due_date}`));
    loop.requests++;
    await cluster.request('bo', `POST ${route}/decision`, { approve: true });
  });
}

async function runAndUndo(loop: HeldLoop) {
  const began = await Promise.all(loop.orderIds.map(erp.order));
  const cell = await approveToEnd(loop, await submit(loop.code));
  loop.isUndoing = true;
  const { json } = await cluster.request('ana', `POST /v1/cells/${cell.id}/undo?wait=false`, {});
  return { began, cell, undo: await approveToEnd(loop, json.id) };
}

/** Lets the ERP's reply through, and stops the proxy at the statement that would store it. */
async function blockStoring(write: HeldWrite) {
  const db = await cluster.connect();
  await db.query('BEGIN');
  await db.query(`SELECT FROM calls WHERE cell_id = $1 AND kind = 'write' FOR UPDATE`, [
    write.cellId,
  ]);
  write.release();
  const blocked = `FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`;
  await eventually(async () => (await db.query(`SELECT ${blocked}`)).rowCount);

  return async (victim: Victim) => {
    // Postgres would otherwise finish the statement for a client that has died.
    if (victim === 'proxy') await db.query(`SELECT pg_terminate_backend(pid, 10000) ${blocked}`);
    await db.query('ROLLBACK');
  };
}

async function textsInLedger({ orderId }: HeldWrite) {
  const entries = (await erp.ledger()).filter((entry) => entry.arguments.id === orderId);
  return entries.map((entry) => entry.arguments.text);
}

/** Follows the cell to its end, and answers truthfully if bx asks whether the write happened. */
async function follow(write: HeldWrite) {
  const asked = new Set<string>();
  const cell: Cell = await eventually(async () => {
    const { json } = await cluster.request('ana', `GET /v1/cells/${write.cellId}`);
    if (json.status === 'in_doubt' && json.approvalId && !asked.has(json.approvalId)) {
      asked.add(json.approvalId);
      const outcome = (await textsInLedger(write)).length > 0 ? 'happened' : 'resend';
      await cluster.request('bo', `POST /v1/approvals/${json.approvalId}/settlement`, { outcome });
    }
    return hasEnded(json.status) && json;
  });
  return { cell, questions: asked.size };
}

describe.each<Victim>(['proxy', 'worker'])('when the %s is killed', (victim) => {
  const writes = STEPS.flatMap((step) =>
    CONNECTORS.map((connector) => {
      const write = new HeldWrite(step, connector, byOrder.size + 1);
      byOrder.set(write.orderId, write);
      return write;
    }),
  );

  const loops = PHASES.map((phase) => {
    const loop = new HeldLoop(phase, byOrder.size + 1);
    for (const id of loop.orderIds) byOrder.set(id, loop);
    return loop;
  });
  const ends = new Map<HeldLoop, ReturnType<typeof runAndUndo>>();

  // One death catches every cell at its own step, so the lease has to lapse only once.
  beforeAll(async () => {
    for (const loop of loops) ends.set(loop, runAndUndo(loop));
    await eventually(() => loops.every(({ isHeld }) => isHeld));
    await Promise.all(writes.map(start));
    const answered = writes.filter(({ step }) => step === 'after the reply');
    const unblocks = await Promise.all(answered.map(blockStoring));

    await cluster.kill(victim, 0);
    await Promise.all(unblocks.map((unblock) => unblock(victim)));
    for (const held of [...writes, ...loops]) held.release();
    await cluster.launch(victim, 0);
  });

  it.each(writes)('$step, a write through the $connector connector happens once', async (write) => {
    const { cell, questions } = await follow(write);
    expect(cell.error).toBeUndefined();
    expect(await textsInLedger(write)).toEqual([cell.value]);
    expect(cell.changes).toMatchObject([{ status: 'applied', arguments: { text: cell.value } }]);
    expect(questions).toBe(DOUBTS[victim][write.step]?.includes(write.connector) ? 1 : 0);
  });

  it.each(loops)('during $phase, a loop is approved, sent and undone once', async (loop) => {
    const { began, cell, undo } = await ends.get(loop)!;
    expect([cell.error, undo.error ?? undo.value]).toEqual([
      undefined,
      { undone: 3, leftAlone: [] },
    ]);
    expect([loop.requests, loop.unapproved]).toEqual([2, []]);
    const sent = (await erp.ledger()).filter((entry) => loop.orderIds.includes(entry.arguments.id));
    expect(sent.map(({ arguments: { id, due_date } }) => `${id} ${due_date}`)).toEqual(
      loop.approved,
    );
    expect(cell.changes.map((change) => change.arguments.due_date)).toEqual(
      Array(3).fill(NEW_DATE),
    );
    expect(await Promise.all(loop.orderIds.map(erp.order))).toEqual(began);
  });

  it('the audit chain verifies, and no other process has died', async () => {
    expect((await cluster.request('ana', 'GET /v1/audit/verify')).json).toMatchObject({ ok: true });
    expect(cluster.casualties).toEqual([]);
  });
});
