import { timeFirstCell } from '../cells.js';
import { compare, interleave, median, rounded, verdict } from '../figures.js';
import { maskerAlone } from '../masker-alone.js';
import type { Rig } from '../rig.js';

const ROWS = 100_000;
const ROUNDS = 3;
const TARGET_RATIO = 3;
const TARGET_GROWTH = 1.2;
const CODE =
  'rows = bx.erp.get_lines()\n[len(rows), sum(r["iban"].startswith("DE") for r in rows)]';
const ROLES = ['plain', 'names', 'tokens', 'patterns'];
const MASKS = {
  names: { salary: 'redact', phone: 'partial', iban: 'redact' },
  tokens: { iban: 'token' },
} as const;

/** One list, from the system to a Python cell, under roles from configs/people.yaml. */
export async function masks(rig: Rig): Promise<boolean> {
  const addedMs = await maskerAlone(rig, ROWS, MASKS);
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
  const times = await interleave({ rounds: ROUNDS, settleMs: 3000 }, contenders);
  const isMet = Object.values(compare(times)).every((ratio) => ratio <= TARGET_RATIO);

  const growths = [...addedMs].map(([role, ms]) => {
    const listMs = median(times[role] ?? []);
    const growth = listMs / (listMs - ms);
    console.log(`Under ${role}, the list takes ${rounded(growth)} times as long as by exact name.`);
    return growth;
  });
  return [
    verdict(`within ${TARGET_RATIO} times as long as with no masks`, isMet),
    verdict(
      `a list within ${TARGET_GROWTH} times as long as by exact name`,
      Math.max(...growths) <= TARGET_GROWTH,
    ),
  ].every(Boolean);
}
