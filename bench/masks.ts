import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { checked, median, printTimes, verdict } from './figures.js';
import type { Rig } from './rig.js';

const ROWS = 100_000;
const PAGE_ROWS = 1000;
const ROUNDS = 3;
const TARGET_RATIO = 3;
const CODE =
  'rows = bx.erp.get_lines()\n[len(rows), sum(r["iban"].startswith("DE") for r in rows)]';
const ROLES = ['plain', 'names', 'tokens', 'patterns'];

/** One list, from the system to a Python cell, under each of the roles in masks.bx.yaml. */
export async function masks(rig: Rig): Promise<boolean> {
  const env = {
    BX_CONFIG: join(PACKAGE_ROOT, 'bench/masks.bx.yaml'),
    BENCH_ERP_URL: await servePeople(rig),
  };
  const ready = await rig.bx(['up', '--port', '0', '--data-dir', rig.folder], env).nextLine();
  const url = /http:\/\/[\d.:]+/.exec(ready)?.[0] ?? '';
  console.log(`A list of ${ROWS} rows under each kind of mask: ${ROUNDS} interleaved rounds`);

  const times = Object.fromEntries(ROLES.map((role): [string, number[]] => [role, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const role of ROLES) {
      const holder = { subject: role, roles: [role], attributes: { region: 'EU' } };
      const { secret = '' } = await rig.client(ready).createKey(holder);
      times[role]?.push(await timeList(new BxClient(url, secret), role === 'plain' ? ROWS : 0));
    }
  }

  const ratioOf = (own: number[]): number => median(own) / median(times.plain ?? []);
  printTimes(times, 'times as long', ratioOf);
  const isMet = Object.values(times).every((own) => ratioOf(own) <= TARGET_RATIO);
  return verdict(`within ${TARGET_RATIO} times as long as with no masks`, isMet);
}

async function timeList(bx: BxClient, clearRows: number): Promise<number> {
  const { id } = await bx.createSession('analyst');
  const startedAt = performance.now();
  const cell = await bx.execute(id, CODE);
  const ms = performance.now() - startedAt;
  await bx.endSession(id);
  return checked(ms, cell.valueText ?? cell.error?.message, `[${ROWS}, ${clearRows}]`);
}

async function servePeople(rig: Rig): Promise<string> {
  const pages = Array.from({ length: ROWS / PAGE_ROWS }, (_, page) => {
    const results = Array.from({ length: PAGE_ROWS }, (_, row) => personAt(page * PAGE_ROWS + row));
    return JSON.stringify({ total: ROWS, results });
  });
  const server = createServer((request, response) => {
    const offset = new URL(request.url ?? '', 'http://localhost').searchParams.get('offset');
    response.setHeader('content-type', 'application/json').end(pages[Number(offset) / PAGE_ROWS]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  rig.add({ close: () => server[Symbol.asyncDispose]() });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Each has an IBAN, a phone number and an e-mail address of their own. */
function personAt(id: number): object {
  const account = `37040044${String(id).padStart(10, '0')}`;
  const check = String(98n - (BigInt(`${account}131400`) % 97n)).padStart(2, '0');
  return {
    id,
    name: `Person ${id}`,
    region: 'EU',
    hired: '2024-03-01',
    salary: 40_000 + (id % 5000),
    iban: `DE${check}${account}`,
    phone: `+49 30 ${1_000_000 + id}`,
    note: `Prefers mail to person${id}@example.com`,
  };
}
