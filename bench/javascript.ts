import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import type { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { ReplSession } from '@langchain/quickjs';
import { checked, median, printTimes, verdict } from './figures.js';
import { idleMemory } from './idle-memory.js';
import { LineProcess } from './line-process.js';
import { orderLines, PAGE_ROWS } from './order-lines.js';
import type { Rig } from './rig.js';

const ROUNDS = 9;
const TARGET_RATIO = 1.5;
const SETTLE_MS = 1500;
const TIMEOUT_MS = 60_000;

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

/** The same scripts on both interpreters, against the same server. V8 says what is right. */
export async function javascript(rig: Rig): Promise<boolean> {
  const server = new LineProcess(process.execPath, [join(import.meta.dirname, 'row-server.js')]);
  const erpUrl = await rig.add(server).nextLine();
  const up = rig.bx(['up', '--port', '0', '--data-dir', rig.folder], {
    BX_CONFIG: join(PACKAGE_ROOT, 'bench/javascript.bx.yaml'),
    BENCH_ERP_URL: erpUrl,
  });
  const bx = rig.client(await up.nextLine());

  const results = [
    await compare('A loop of 2.5 million steps', bx, erpUrl, LOOP, runInNewContext(LOOP)),
    await compare(
      'Fetching and grouping 50,000 rows',
      bx,
      erpUrl,
      FETCH + GROUP,
      runInNewContext(GROUP, { rows: orderLines() }),
    ),
    await idleMemory(bx, up),
  ];
  return results.every(Boolean);
}

/** Interleaves the two, so that both see the same machine. The first two rounds only warm up. */
async function compare(
  title: string,
  bx: BxClient,
  erpUrl: string,
  code: string,
  expected: unknown,
): Promise<boolean> {
  console.log(`${title}: ${ROUNDS} interleaved rounds, each in a new session`);
  const [theirs, ours]: [number[], number[]] = [[], []];
  for (let round = -2; round < ROUNDS; round++) {
    const langchainMs = await timeLangChain(erpUrl, code, String(expected));
    await sleep(SETTLE_MS);
    const bxMs = await timeBx(bx, code, String(expected));
    await sleep(SETTLE_MS);
    if (round < 0) continue;
    theirs.push(langchainMs);
    ours.push(bxMs);
  }

  const ratioOf = (times: number[]): number => median(theirs) / median(times);
  printTimes({ '@langchain/quickjs': theirs, bx: ours }, 'times as fast', ratioOf);
  return verdict(`${TARGET_RATIO} times as fast`, ratioOf(ours) >= TARGET_RATIO);
}

async function timeBx(bx: BxClient, code: string, expected: string): Promise<number> {
  const { id } = await bx.createSession('analyst');
  const startedAt = performance.now();
  const { value, error } = await bx.execute(id, code);
  const ms = performance.now() - startedAt;
  await bx.endSession(id);
  return checked(ms, error?.message ?? String(value), expected);
}

async function timeLangChain(erpUrl: string, code: string, expected: string): Promise<number> {
  const tool = { name: 'get_lines', invoke: () => fetchEveryPage(erpUrl) };
  const session = new ReplSession('bench', { tools: [tool as never] });
  const startedAt = performance.now();
  const { value, error } = await session.eval(code, TIMEOUT_MS);
  const ms = performance.now() - startedAt;
  session.dispose();
  return checked(ms, error?.message ?? String(value), expected);
}

async function fetchEveryPage(erpUrl: string): Promise<string> {
  const rows: unknown[] = [];
  for (;;) {
    const response = await fetch(`${erpUrl}/lines?offset=${rows.length}&limit=${PAGE_ROWS}`);
    const { total, results } = (await response.json()) as { total: number; results: unknown[] };
    if (rows.push(...results) >= total) return JSON.stringify(rows);
  }
}
