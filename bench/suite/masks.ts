import { timeFirstCell } from '../cells.js';
import { compare, interleave, verdict } from '../figures.js';
import { maskerAlone } from '../masker-alone.js';
import type { Rig } from '../rig.js';

const ROWS = 100_000;
const ROUNDS = 3;
const TARGET_RATIO = 3;
const CODE =
  'rows = bx.erp.get_lines()\n[len(rows), sum(r["iban"].startswith("DE") for r in rows)]';
const ROLES = ['plain', 'names', 'tokens', 'patterns'];

/** One list, from the system to a Python cell, under roles from configs/people.yaml. */
export async function masks(rig: Rig): Promise<boolean> {
  const isMaskerQuick = await maskerAlone(rig, ROWS);
  const { bx } = await rig.up('people', {
    BENCH_ERP_URL: await rig.server('people', String(ROWS)),
  });
  console.log(`A list of ${ROWS} rows under each kind of mask: ${ROUNDS} rounds`);

  const contenders: Record<string, () => Promise<number>> = {};
  for (const role of ROLES) {
    const holder = { subject: role, roles: [role], attributes: { region: 'EU' } };
    const client = rig.client(bx.url, (await bx.createKey(holder)).secret);
    contenders[role] = () =>
      timeFirstCell(client, CODE, `[${ROWS}, ${role === 'plain' ? ROWS : 0}]`);
  }
  const ratios = compare(await interleave({ rounds: ROUNDS, settleMs: 3000 }, contenders));
  const isMet = Object.values(ratios).every((ratio) => ratio <= TARGET_RATIO);
  return verdict(`within ${TARGET_RATIO} times as long as with no masks`, isMet) && isMaskerQuick;
}
