import type { BxClient } from '@bx/client';
import { BareNotebook } from '../bare-notebook.js';
import { AGENT, resultOf } from '../cells.js';
import { compare, interleave, timed, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const FRAME = 'import pandas as pd\ndf = pd.DataFrame({"k": [1, 1, 2], "v": [20, 22, 5]})';
export const FIRST_PANDAS_CELL = `${FRAME}\nint(df.groupby("k").v.sum().max())`;
/** Different work in turn, so that no warm-up of a spare sandbox can be fitted to the measured cell. */
const CELLS = [
  FIRST_PANDAS_CELL,
  `${FRAME}\nint(df[df.k == 1].sort_values("v").v.cumsum().iloc[-1])`,
  `${FRAME}\nint(df.merge(pd.DataFrame({"k": [1]})).v.sum())`,
  `${FRAME}\nint(df.pivot_table(index="k", values="v", aggfunc="sum").v.max())`,
  `${FRAME}\nint(pd.to_datetime("2024-01-" + df.v.astype(str)).dt.day.head(2).sum())`,
];
const EXPECTED = '42';
const TARGETS = { warm: 50, empty: 15 };
/** The pause is enough for a new sandbox to have replaced the one that was taken. */
const SCHEDULES = {
  namespaces: { rounds: 20, warmUps: 3, settleMs: 300 },
  gvisor: { rounds: 10, warmUps: 1, settleMs: 5000 },
};

export async function firstResult(rig: Rig): Promise<boolean> {
  const jupyter = rig.peer('jupyter_kernel');
  const [warm, empty] = await Promise.all([
    rig.up('bare'),
    rig.up('bare', { BX_WARM_SANDBOXES: '0' }),
  ]);
  const bare = await BareNotebook.start(rig);
  const schedule = SCHEDULES[rig.driver];
  console.log(`New session to first pandas result: ${schedule.rounds} rounds`);

  const times = await interleave(schedule, {
    Jupyter: eachCellInTurn((code) => jupyter.time(code, EXPECTED)),
    'a bare server': eachCellInTurn((code) =>
      timed(EXPECTED, () => bare.newSession().then(() => bare.run(code))),
    ),
    bx: eachCellInTurn((code) => timeNewSession(warm.bx, code)),
    'bx, warm pool empty': eachCellInTurn((code) => timeNewSession(empty.bx, code)),
  });
  const ratios = compare(times, 'times as fast');
  return [
    verdict(`${TARGETS.warm} times as fast`, ratios.bx >= TARGETS.warm),
    verdict(`${TARGETS.empty} with no warm pool`, ratios['bx, warm pool empty'] >= TARGETS.empty),
  ].every(Boolean);
}

function eachCellInTurn(time: (code: string) => Promise<number>): () => Promise<number> {
  let turn = 0;
  return () => time(CELLS[turn++ % CELLS.length] ?? '');
}

async function timeNewSession(bx: BxClient, code: string): Promise<number> {
  let id = '';
  const ms = await timed(EXPECTED, async () => {
    ({ id } = await bx.createSession(AGENT));
    return resultOf(bx, id, code);
  });
  await bx.endSession(id);
  return ms;
}
