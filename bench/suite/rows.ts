import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import { AGENT, timeCell, timeFirstCell } from '../cells.js';
import { compare, interleave, p99, verdict } from '../figures.js';
import { peakMb } from '../memory.js';
import { benchFile, type Rig } from '../rig.js';
import { startRoles } from '../roles.js';

const [FEW, MANY] = [100_000, 1_000_000];
const TARGETS = { besidePlain: 1.3, tenTimesTheRows: 12, proxyGrowth: 1.5, neighbour: 3 };
const SUMMARY = '[len(df), int(df.iban.str.startswith("DE").sum())]';

/** A list with two masked fields, from a server that has its pages ready, into a DataFrame. */
export async function rows(rig: Rig): Promise<boolean> {
  const erpUrl = await rig.server('people', String(MANY));
  const roles = await startRoles(rig, {
    BX_CONFIG: benchFile('configs/people.yaml'),
    BENCH_ERP_URL: erpUrl,
  });
  const { secret } = await roles.bx.createKey({ subject: 'reader', roles: ['two-fields'] });
  const bx = rig.client(roles.bx.url, secret);
  const timeList = (count: number): Promise<number> =>
    timeFirstCell(bx, `df = bx.erp.get_lines.frame(count=${count})\n${SUMMARY}`, `[${count}, 0]`);

  const python = rig.peer('plain_python');
  const bareProxy = await rig.bareProxy(roles.databaseUrl, erpUrl);
  const timePeer = (source: string): Promise<number> => {
    const code = `
import pandas as pd
from direct_erp import BareProxy, Erp
df = pd.DataFrame(${source}.rows("/lines?count=${FEW}"))
${SUMMARY}`;
    return python.time(code, `[${FEW}, ${FEW}]`);
  };
  console.log('100,000 rows, two fields masked, into a DataFrame: 7 rounds');
  const few = await interleave(
    { rounds: 7, warmUps: 2, settleMs: 3000 },
    {
      'plain Python': () => timePeer(`Erp("${erpUrl}")`),
      'a bare proxy': () => timePeer(`BareProxy("${bareProxy}")`),
      bx: () => timeList(FEW),
    },
  );
  const isQuick = verdict(
    `at most ${TARGETS.besidePlain} times`,
    compare(few).bx <= TARGETS.besidePlain,
  );

  console.log('1,000,000 rows beside 100,000: 3 rounds');
  const peakBefore = peakMb(roles.processes.proxy.pid);
  const both = await interleave(
    { rounds: 3, warmUps: 0, settleMs: 3000 },
    { '100,000': () => timeList(FEW), '1,000,000': () => timeList(MANY) },
  );
  const isLinear = verdict(
    'at most 12 times',
    compare(both)['1,000,000'] <= TARGETS.tenTimesTheRows,
  );
  const peak = peakMb(roles.processes.proxy.pid);
  console.log(`The proxy's peak: ${peakBefore.toFixed()} MB before, ${peak.toFixed()} MB after.`);
  const isBounded = verdict('bounded memory', peak <= peakBefore * TARGETS.proxyGrowth);

  return (await sparesNeighbour(bx, () => timeList(MANY))) && isQuick && isLinear && isBounded;
}

async function sparesNeighbour(bx: BxClient, longList: () => Promise<unknown>): Promise<boolean> {
  console.log("Another session's cell of one call, alone and during 1,000,000 rows");
  const { id } = await bx.createSession(AGENT);
  async function timeCallsDuring(work: Promise<unknown>): Promise<number[]> {
    const times: number[] = [];
    for (let isOver = false; !isOver;) {
      times.push(await timeCell(bx, id, 'len(bx.erp.get_lines(count=0))', '0'));
      isOver = await Promise.race([work.then(() => true), sleep(20, false)]);
    }
    return times.slice(1);
  }
  const alone = await timeCallsDuring(sleep(5000));
  const during = await timeCallsDuring(longList());
  compare({ alone, during });
  return verdict(
    `a p99 within ${TARGETS.neighbour} times its quiet value`,
    p99(during) <= TARGETS.neighbour * p99(alone),
  );
}
