import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const WRITES = 400;
const TARGET = 2;

const EACH = `for n in range(1, ${WRITES + 1})`;
const READS = `len([bx.erp.get_order(id=n) ${EACH}])`;
const LOOP = `${EACH}: bx.erp.update_order(id=n, quantity=1)`;

/** From submitting a plain loop until its request holds every write, beside a loop that only reads those records. */
export async function rehearsal(rig: Rig): Promise<boolean> {
  const { bx } = await rig.up('rehearsal', { BENCH_ERP_URL: await rig.demoErp() });
  const inNewSession = async (work: (id: string) => Promise<number>): Promise<number> => {
    const { id } = await bx.createSession(AGENT);
    await timeCell(bx, id, '1', '1');
    return work(id).finally(() => bx.endSession(id));
  };
  const untilAsked = async (id: string): Promise<string> => {
    const { approvalId, changes, error } = await bx.execute(id, LOOP);
    const previewed = changes.filter(({ before, after }) => before && after);
    return approvalId ? String(previewed.length) : `no request: ${error?.message}`;
  };

  console.log(`${WRITES} orders of the demo ERP: 10 rounds`);
  const times = await interleave(
    { rounds: 10, warmUps: 3, settleMs: 300 },
    {
      reads: () => inNewSession((id) => timeCell(bx, id, READS, String(WRITES))),
      request: () => inNewSession((id) => timed(String(WRITES), () => untilAsked(id))),
    },
  );
  return verdict(`at most ${TARGET} times`, compare(times).request <= TARGET);
}
