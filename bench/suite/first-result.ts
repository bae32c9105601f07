import type { BxClient } from '@bx/client';
import { AGENT, resultOf } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

export const FIRST_PANDAS_CELL =
  'import pandas as pd\nint(pd.DataFrame({"k": [1, 1, 2], "v": [20, 22, 5]}).groupby("k").v.sum().max())';
const EXPECTED = '42';
const TARGETS = { warm: 40, empty: 15 };
/** The pause is enough for a new sandbox to have replaced the one that was taken. */
const SCHEDULES = {
  namespaces: { rounds: 20, warmUps: 3, settleMs: 300 },
  gvisor: { rounds: 7, warmUps: 1, settleMs: 5000 },
};

export async function firstResult(rig: Rig): Promise<boolean> {
  const jupyter = rig.peer('jupyter_kernel');
  const [warm, empty] = await Promise.all([
    rig.up('bare'),
    rig.up('bare', { BX_WARM_SANDBOXES: '0' }),
  ]);
  const schedule = SCHEDULES[rig.driver];
  console.log(`New session to first pandas result: ${schedule.rounds} rounds`);

  const times = await interleave(schedule, {
    Jupyter: () => jupyter.time(FIRST_PANDAS_CELL, EXPECTED),
    bx: () => timeNewSession(warm.bx),
    'bx, warm pool empty': () => timeNewSession(empty.bx),
  });
  const ratios = compare(times, 'times as fast');
  return [
    verdict(`${TARGETS.warm} times as fast`, ratios.bx >= TARGETS.warm),
    verdict(`${TARGETS.empty} with no warm pool`, ratios['bx, warm pool empty'] >= TARGETS.empty),
  ].every(Boolean);
}

async function timeNewSession(bx: BxClient): Promise<number> {
  let id = '';
  const ms = await timed(EXPECTED, async () => {
    ({ id } = await bx.createSession(AGENT));
    return resultOf(bx, id, FIRST_PANDAS_CELL);
  });
  await bx.endSession(id);
  return ms;
}
