import { AGENT } from '../cells.js';
import { compare, interleave } from '../figures.js';
import { timeRun } from '../instant-run.js';
import { getEveryPage, getJson, timeLangChain } from '../langchain.js';
import type { Rig } from '../rig.js';
import { IN_JAVASCRIPT, inPython } from '../three-cells.js';

const ROUNDS = 100;

/** The peers only run the cells. bx also takes four model turns, and audits and stores everything. */
export async function run(rig: Rig): Promise<boolean> {
  const [erp, model] = await Promise.all([rig.demoErp(), rig.server('instant-model')]);
  const { bx } = await rig.up('demo-erp', { BENCH_ERP_URL: erp, BENCH_MODEL_URL: model });
  const smolagents = rig.peer('smolagents_executor', erp, rig.key);
  const { result: supplier } = await smolagents.run(inPython(''));
  const tools = {
    get_orders: (query: Record<string, string>) =>
      getEveryPage(`${erp}/orders?${String(new URLSearchParams(query))}`, rig.key),
    get_supplier: ({ id }: Record<string, string>) => getJson(`${erp}/suppliers/${id}`, rig.key),
  };
  const timeBx = async (agent: string): Promise<number> => {
    const { ms, sessionId } = await timeRun(bx, agent, supplier);
    await bx.endSession(sessionId);
    return ms;
  };

  const isGvisor = rig.driver === 'gvisor';
  const schedule = isGvisor
    ? { rounds: 10, settleMs: 2500 }
    : { rounds: ROUNDS, warmUps: 30, settleMs: 60 };
  console.log(
    `A three-cell run with a scripted model that replies at once: ${schedule.rounds} rounds`,
  );
  compare(
    await interleave(schedule, {
      smolagents: () => smolagents.time(inPython(''), supplier),
      'bx, Python': () => timeBx(AGENT),
    }),
  );
  compare(
    await interleave(schedule, {
      '@langchain/quickjs': () => timeLangChain(tools, IN_JAVASCRIPT, supplier),
      'bx, JavaScript': () => timeBx('scripter'),
    }),
  );
  return true;
}
