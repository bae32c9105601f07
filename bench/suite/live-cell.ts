import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const ROUNDS = 1000;

export async function liveCell(rig: Rig): Promise<boolean> {
  const jupyter = rig.peer('jupyter_kernel', 'live');
  const { bx } = await rig.up('bare');
  const { id } = await bx.createSession(AGENT);
  console.log(`A trivial cell in a live session: ${ROUNDS} rounds`);

  const times = await interleave(
    { rounds: ROUNDS, warmUps: 500, settleMs: 2 },
    { Jupyter: () => jupyter.time('1 + 1', '2'), bx: () => timeCell(bx, id, '1 + 1', '2') },
  );
  return verdict('no slower', compare(times).bx <= 1);
}
