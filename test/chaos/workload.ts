import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import type { Connector } from './relayed-erp.js';

export interface PlannedWrite {
  /** The note's text, which no other write has. */
  text: string;
  connector: Connector;
  orderId: number;
  verdict: 'unattended' | 'approve' | 'reject';
}

export interface PlannedRun {
  name: string;
  subject: 'trusted' | 'supervised';
  writes: PlannedWrite[];
}

/** Each run writes once with an idempotency key and once without, in either order. */
export function planRuns(count: number, random: Random): PlannedRun[] {
  return Array.from({ length: count }, (_, index) => {
    const name = `run ${index + 1}`;
    const supervised = random.chance(0.4);
    const connectors: Connector[] = ['keyed', random.pick(['searchable', 'plain'] as const)];
    const writes = random.shuffled(connectors).map((connector): PlannedWrite => {
      const decision = random.chance(0.25) ? 'reject' : 'approve';
      return {
        text: `${name} through ${connector}`,
        connector,
        orderId: random.integer(1, 100),
        verdict: supervised ? decision : 'unattended',
      };
    });
    return { name, subject: supervised ? 'supervised' : 'trusted', writes };
  });
}

/** One cell for each write. The last prints the outcomes of all, so it needs the session intact. */
export function cellsOf({ writes }: PlannedRun) {
  return writes.map(({ connector, orderId, text }, step) =>
    [
      ...(step === 0 ? ['outcomes = {}'] : []),
      `order = bx.${connector}.get_order(id=${orderId})`,
      'try:',
      `    bx.${connector}.add_note(id=order["order_id"], text="${text}")`,
      `    outcomes[${step}] = "written"`,
      'except bx.Error as error:',
      '    if error.code != "rejected":',
      '        raise',
      `    outcomes[${step}] = "rejected"`,
      'print("outcomes:", *outcomes.values())',
    ].join('\n'),
  );
}

export function expectedAnswer({ writes }: PlannedRun) {
  return writes.map(({ verdict }) => (verdict === 'reject' ? 'rejected' : 'written')).join(' ');
}
