import { BareNotebook } from '../bare-notebook.js';
import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const SCHEDULE = { rounds: 1000, warmUps: 500, settleMs: 2 };

export async function liveCell(rig: Rig): Promise<boolean> {
  const jupyter = rig.peer('jupyter_kernel', 'live');
  const Jupyter = (): Promise<number> => jupyter.time('1 + 1', '2');
  const { bx } = await rig.up('bare');
  const { id } = await bx.createSession(AGENT);
  console.log(`A trivial cell in a live session: ${SCHEDULE.rounds} rounds`);
  const times = await interleave(SCHEDULE, { Jupyter, bx: () => timeCell(bx, id, '1 + 1', '2') });
  const isMet = verdict('no slower', compare(times).bx <= 1);

  // In rounds of its own, since times this short suffer from a second Postgres on the same cores.
  const bare = await BareNotebook.start(rig);
  await bare.newSession();
  const timeBare = (): Promise<number> => timed('2', () => bare.run('1 + 1'));
  compare(await interleave(SCHEDULE, { Jupyter, 'a bare server': timeBare }));
  return isMet;
}
