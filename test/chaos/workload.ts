import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import type { Connector } from './relayed-erp.js';

export interface PlannedWrite {
  /** The note's text, which no other write has. */
  text: string;
  connector: Connector;
  orderId: number;
  verdict: 'unattended' | 'approve' | 'reject';
  /** How its code would make it twice: in a retry loop, or in the repair of a cell that fails. */
  slip?: 'retry' | 'repair';
}

export interface PlannedRun {
  name: string;
  subject: 'trusted' | 'supervised';
  writes: PlannedWrite[];
  /** A loop also raises these orders' amounts by one. A colleague may edit the first during the approval. */
  raise?: { orderIds: number[]; isEdited: boolean; isUndone: boolean };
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
        slip: random.pick([undefined, undefined, 'retry', 'repair'] as const),
      };
    });
    const [orderIds, isUndone] = [[1, 2, 3].map((place) => index * 3 + place), index % 3 > 0];
    const raise = supervised ? { orderIds, isEdited: random.chance(0.5), isUndone } : undefined;
    return { name, subject: supervised ? 'supervised' : 'trusted', writes, raise };
  });
}

/** One cell for each write. The last prints the outcomes of all, so it needs the session intact. */
export function cellsOf({ writes, raise }: PlannedRun) {
  const cells = writes.map(({ connector, orderId, text, slip }, step) =>
    cell(step, slip === 'repair', [
      `order = bx.${connector}.get_order(id=${orderId})`,
      `for _ in range(${slip === 'retry' ? 3 : 1}):`,
      `    bx.${connector}.add_note(id=order["order_id"], text="${text}")`,
    ]),
  );
  if (!raise) return cells;
  const raising = [
    `for id in [${raise.orderIds}]:`,
    '    order = bx.books.get_order(id=id)',
    '    bx.books.update_order(id=order["id"], amount=order["amount"] + 1)',
  ];
  return [...cells, cell(cells.length, false, raising)];
}

function cell(step: number, failsOnce: boolean, lines: string[]) {
  return [
    ...(step === 0 ? ['outcomes = {}'] : []),
    'try:',
    ...lines.map((line) => `    ${line}`),
    `    outcomes[${step}] = "written"`,
    'except bx.Error as error:',
    '    if error.code not in ("rejected", "stale", "duplicate"):',
    '        raise',
    `    outcomes[${step}] = "written" if error.code == "duplicate" else error.code`,
    ...(failsOnce
      ? [`try: failed_${step}`, 'except NameError:', `    failed_${step} = True`, '    raise']
      : []),
    'print("outcomes:", *outcomes.values())',
  ].join('\n');
}

export function expectedAnswer({ writes, raise }: PlannedRun) {
  const outcomes = writes.map(({ verdict }) => (verdict === 'reject' ? 'rejected' : 'written'));
  return [...outcomes, ...(raise ? [raise.isEdited ? 'stale' : 'written'] : [])].join(' ');
}
