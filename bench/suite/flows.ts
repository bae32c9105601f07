import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, median, rounded, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const ROWS = 100_000;
const TARGET = 1.1;

/** A list with untrusted notes beside the same list declared trusted, and then payments to its last rows. */
export async function flows(rig: Rig): Promise<boolean> {
  const { bx } = await rig.up('flows', { BENCH_ERP_URL: await rig.server('people', String(ROWS)) });
  const payments = { first: [] as number[], second: [] as number[] };
  const pay = (row: number): string => `bx.bank.pay(iban=rows[${row}]["iban"])\n"paid"`;

  async function timeRead(connector: string): Promise<number> {
    const { id } = await bx.createSession(AGENT);
    await timeCell(bx, id, '1', '1');
    const read = `rows = bx.${connector}.get_lines(count=${ROWS})\nlen(rows)`;
    const ms = await timeCell(bx, id, read, String(ROWS));
    if (connector === 'tracked') {
      payments.first.push(await timeCell(bx, id, pay(-1), 'paid'));
      payments.second.push(await timeCell(bx, id, pay(-2), 'paid'));
    }
    await bx.endSession(id);
    return ms;
  }

  console.log('100,000 rows of eight fields into a Python cell: 7 rounds');
  const times = await interleave(
    { rounds: 7, settleMs: 300 },
    { trusted: () => timeRead('trusted'), tracked: () => timeRead('tracked') },
  );
  const isMet = verdict(`at most ${TARGET} times`, compare(times).tracked <= TARGET);
  for (const [which, all] of Object.entries(payments)) {
    console.log(`The ${which} payment after that list: ${rounded(median(all))} ms`);
  }
  return isMet;
}
