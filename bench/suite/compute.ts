import { AGENT, timeCell } from '../cells.js';
import { compare, interleave, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const ROUNDS = 15;
const TARGET_RATIO = 1.1;

const CODE = `
import numpy as np, pandas as pd
def work():
    random = np.random.default_rng(7)
    size = 2_000_000
    frame = pd.DataFrame({"key": random.integers(0, 5000, size), "amount": random.random(size)})
    joined = frame.merge(frame.groupby("key").amount.mean().rename("mean"), on="key")
    smooth = joined.sort_values("amount").amount.rolling(100).std().sum()
    matrix = random.random((1200, 1200))
    return round(float(smooth + np.linalg.solve(matrix @ matrix.T, matrix[0]).std()), 3)
work()`;

export async function compute(rig: Rig): Promise<boolean> {
  const python = rig.peer('plain_python');
  const { bx } = await rig.up('bare');
  const { id } = await bx.createSession(AGENT);
  const { result } = await python.run(CODE);
  console.log(`Grouping, joining, sorting and linear algebra: ${ROUNDS} rounds`);

  const times = await interleave(
    { rounds: ROUNDS, settleMs: 100 },
    { 'plain Python': () => python.time(CODE, result), bx: () => timeCell(bx, id, CODE, result) },
  );
  return verdict(`at most ${TARGET_RATIO} times`, compare(times).bx <= TARGET_RATIO);
}
