import type { BxClient } from '@bx/client';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { AGENT, resultOf, timeCell } from '../cells.js';
import { compare, interleave, median, timed, verdict } from '../figures.js';
import type { PythonPeer } from '../python-peer.js';
import type { Rig } from '../rig.js';

const CALLS = 100;
const SESSIONS = 32;
const TARGETS = { inTurn: 2.5, atOnce: 3 };

const CELL = `sum(bx.erp.get_order(id=n)["order_id"] for n in range(1, ${CALLS + 1}))`;
const EXPECTED = String((CALLS * (CALLS + 1)) / 2);

const WITH_A_COMMIT_EACH = `
total = 0
for n in range(1, ${CALLS + 1}):
    order = erp.get(f"/orders/{n}")
    db.execute("INSERT INTO calls VALUES (%s)", [json.dumps(order)])
    total += order["order_id"]
total`;

/** Each call reads one order from the demo ERP. */
export async function calls(rig: Rig): Promise<boolean> {
  const erpUrl = await rig.demoErp();
  const { bx } = await rig.up('demo-erp', { BENCH_ERP_URL: erpUrl, BENCH_MODEL_URL: erpUrl });
  const python = rig.peer('plain_python');
  const databaseUrl = rig.add(await startPostgres(rig.folder, rig.folder)).url;
  await python.run(`
import json, psycopg
from direct_erp import Erp, add_order_ids, callers
address = ("${erpUrl}", "${rig.key}")
bare_proxy = "${await rig.bareProxy(databaseUrl, erpUrl)}"
pool = callers(${SESSIONS})
erp = Erp(*address)
db = psycopg.connect("${databaseUrl}", autocommit=True)
db.execute("CREATE TABLE calls (result text)")`);

  return [await inTurn(bx, python), await atOnce(bx, python)].every(Boolean);
}

async function inTurn(bx: BxClient, python: PythonPeer): Promise<boolean> {
  console.log(`One call after another: 30 rounds of ${CALLS}, as time per call`);
  const { id } = await bx.createSession(AGENT);
  const times = await interleave(
    { rounds: 30, warmUps: 10, settleMs: 50 },
    {
      'HTTP and a commit': async () => (await python.time(WITH_A_COMMIT_EACH, EXPECTED)) / CALLS,
      'a bare proxy': async () =>
        (await python.time(`add_order_ids(${CALLS}, bare_proxy)`, EXPECTED)) / CALLS,
      bx: async () => (await timeCell(bx, id, CELL, EXPECTED)) / CALLS,
    },
  );
  return verdict(`at most ${TARGETS.inTurn} times`, compare(times).bx <= TARGETS.inTurn);
}

async function atOnce(bx: BxClient, python: PythonPeer): Promise<boolean> {
  console.log(`${CALLS} calls from each of ${SESSIONS} sessions at once: 5 rounds`);
  const sessions = await Promise.all(
    Array.from({ length: SESSIONS }, () => bx.createSession(AGENT)),
  );
  const timeCallers = (address: string): Promise<number> =>
    python.time(
      `set(pool.starmap(add_order_ids, [(${CALLS}, ${address})] * ${SESSIONS}, 1))`,
      `{${EXPECTED}}`,
    );
  const throughBx = async (): Promise<string> => {
    const results = await Promise.all(sessions.map(({ id }) => resultOf(bx, id, CELL)));
    return [...new Set(results)].join();
  };
  const times = await interleave(
    { rounds: 5, settleMs: 1500 },
    {
      direct: () => timeCallers('*address'),
      'a bare proxy': () => timeCallers('bare_proxy'),
      bx: () => timed(EXPECTED, throughBx),
    },
  );
  const ratios = compare(times);
  const rateOf = (ms: number[]): number => Math.round((SESSIONS * CALLS * 1000) / median(ms));
  console.log(`Calls a second: ${rateOf(times.direct)} direct, ${rateOf(times.bx)} through bx.`);
  return verdict('a third of the rate', ratios.bx <= TARGETS.atOnce);
}
