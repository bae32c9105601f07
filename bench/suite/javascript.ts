import { runInNewContext } from 'node:vm';
import type { BxClient } from '@bx/client';
import { AGENT } from '../cells.js';
import { compare, interleave, rounded, timed, verdict } from '../figures.js';
import { getEveryPage, timeLangChain } from '../langchain.js';
import { ORDER_LINES, orderLineAt } from '../order-lines.js';
import type { Rig } from '../rig.js';
import { idleMb } from './idle-sessions.js';

const SCHEDULE = { rounds: 9, warmUps: 2, settleMs: 1500 };
const TARGET_RATIO = 1.5;
const IDLE = { sessions: 200, targetMb: 3 };

const LOOP = `
let sum = 0;
for (let i = 0; i < 2500000; i++) sum = (sum + i * i) % 1000003;
String(sum)`;

const FETCH = 'const rows = JSON.parse(await tools.getLines({}));';
const GROUP = `
const totals = {};
for (const row of rows) {
  totals[row.supplier] = (totals[row.supplier] ?? 0) + row.quantity * row.price;
}
JSON.stringify([rows.length, Object.entries(totals).sort((a, b) => b[1] - a[1]).slice(0, 3)])`;

const CLOSURE = 'const count = ((n) => () => n)(42); count()';

/** The same scripts on both interpreters, against the same server. V8 says what is right. */
export async function javascript(rig: Rig): Promise<boolean> {
  const erpUrl = await rig.server('order-lines');
  const { bx, pid } = await rig.up('lines', { BENCH_ERP_URL: erpUrl });
  const tools = { get_lines: () => getEveryPage(`${erpUrl}/lines?`) };

  async function race(title: string, code: string, expected: string): Promise<boolean> {
    console.log(`${title}: ${SCHEDULE.rounds} rounds, each in a new session`);
    const times = await interleave(SCHEDULE, {
      '@langchain/quickjs': () => timeLangChain(tools, [code], expected),
      bx: () => timeBx(bx, code, expected),
    });
    const ratios = compare(times, 'times as fast');
    return verdict(`${TARGET_RATIO} times as fast`, ratios.bx >= TARGET_RATIO);
  }

  const rows = Array.from({ length: ORDER_LINES }, (_row, index) => orderLineAt(index));
  const grouped = String(runInNewContext(GROUP, { rows }));
  const results = [
    await race('A loop of 2.5 million steps', LOOP, String(runInNewContext(LOOP))),
    await race('Fetching and grouping 50,000 rows', FETCH + GROUP, grouped),
  ];
  const eachMb = await idleMb(bx, pid, IDLE.sessions, [CLOSURE, 'count()']);
  console.log(`Each of ${IDLE.sessions} idle sessions takes ${rounded(eachMb)} MB.`);
  return verdict(`under ${IDLE.targetMb} MB`, eachMb < IDLE.targetMb) && results.every(Boolean);
}

async function timeBx(bx: BxClient, code: string, expected: string): Promise<number> {
  const { id } = await bx.createSession(AGENT);
  return timed(expected, async () => {
    const { value, error } = await bx.execute(id, code);
    return error?.message ?? String(value);
  }).finally(() => bx.endSession(id));
}
