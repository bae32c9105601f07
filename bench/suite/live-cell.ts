import { BareNotebook } from '../bare-notebook.js';
import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const ROUNDS = 1000;

export async function liveCell(rig: Rig): Promise<boolean> {
  const jupyter = rig.peer('jupyter_kernel', 'live');
  const { bx } = await rig.up('bare');
  const { id } = await bx.createSession(AGENT);
  const bare = await BareNotebook.start(rig);
  await bare.newSession();
  console.log(`A trivial cell in a live session: ${ROUNDS} rounds`);

  const times = await interleave(
    { rounds: ROUNDS, warmUps: 500, settleMs: 2 },
    {
      Jupyter: () => jupyter.time('1 + 1', '2'),
      'a bare server': () => timed('2', () => bare.run('1 + 1')),
      bx: () => timeCell(bx, id, '1 + 1', '2'),
    },
  );
  return verdict('no slower', compare(times).bx <= 1);
}
