import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { timeFirstCell } from '../cells.js';
import { compare, interleave, verdict } from '../figures.js';
import { LineProcess } from '../line-process.js';
import type { Rig } from '../rig.js';

const ROWS = 100_000;
const TARGET = 2;
const SUMMARY = '[len(df), f"{df.amount.max():.2f}", int(df.barcode.max())]';

/** The orders of a real CAP server, in pages of 1,000, into a DataFrame with exact numbers. */
export async function odata(rig: Rig): Promise<boolean> {
  const script = join(PACKAGE_ROOT, 'test/support/cap/server.mjs');
  const args = [process.env.BX_CAP ?? '', join(rig.folder, 'cap.sqlite'), String(ROWS)];
  const cap = rig.add(new LineProcess(process.execPath, ['--no-warnings', script, ...args]));
  const root = `${await cap.nextLine()}/odata/v4/purchasing`;
  const { bx } = await rig.up('odata', { BENCH_ODATA_URL: root });

  const python = rig.peer('plain_python');
  const plain = `
import pandas as pd
from direct_odata import read_orders
df = pd.DataFrame(read_orders("${root}"))
${SUMMARY}`;
  const { result: expected } = await python.run(plain);
  console.log(`100,000 rows from CAP into a DataFrame, which gives ${expected}: 5 rounds`);
  const times = await interleave(
    { rounds: 5, warmUps: 1, settleMs: 1000 },
    {
      'plain Python': () => python.time(plain, expected),
      bx: () => timeFirstCell(bx, `df = bx.sap.list_orders.frame()\n${SUMMARY}`, expected),
    },
  );
  return verdict('at most 2 times', compare(times).bx <= TARGET);
}
