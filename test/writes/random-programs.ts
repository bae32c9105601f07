import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { GATEWAY_PAGE, type OddReply, SIGN_IN_PAGE } from '../support/ledger-system.js';

const ORDERS_EACH = 3;
const STEPS = 6;
/** By a program's number, in rounds of eight. */
const KILLED_IN_REHEARSAL: Record<number, Victim> = { 0: 'proxy', 1: 'worker' };

export type Victim = 'proxy' | 'worker';

export const ODD_REPLIES: OddReply[] = [
  ...[true, false].flatMap((isApplied) => [
    { isApplied },
    { isApplied, status: 408 },
    { isApplied, status: 499 },
    { isApplied, status: 403, body: GATEWAY_PAGE },
    { isApplied, status: 200, body: SIGN_IN_PAGE },
  ]),
  { isApplied: false, status: 422 },
  { isApplied: false, status: 200, body: { success: false } },
];

/** A payment, or the raising of an order's amount by one from what the code last saw. */
export interface Intent {
  /** Goes out as the write's `note`. */
  tag: string;
  orderId?: number;
  /** How often the code means to make it. */
  times: number;
  /** What its first request meets. */
  odd?: OddReply;
  isRejected: boolean;
}

export interface Step {
  /** Orders that the cell before it reads, and those that a colleague edits after that. */
  reads: number[];
  editsBefore: number[];
  /** Orders that a colleague edits while the cell waits for a person. */
  editsMeanwhile: number[];
  intents: Intent[];
  code: string;
  /** The cell fails at its end, and is run again. */
  isRepaired: boolean;
}

export interface Program {
  subject: 'trusted' | 'supervised';
  connector: string;
  orders: number[];
  steps: Step[];
  /**
   * One cell begins with the payment `tag`, which waits for a person, and ends by reading `path`.
   * So its rehearsal gets there first, and has then predicted every write of the cell.
   */
  kill?: { victim: Victim; tag: string; path: string };
}

/** Each write ends in `report`, which notes for each tag what the code was told. */
export const PRELUDE = `
seen = {}
def attempt(writes, make):
    try: make(); done, code = range(len(writes)), None
    except bx.Error as error: done, code = error.details.get("applied", []), error.code
    for place, write in enumerate(writes):
        report.append([write["note"], "applied" if place in done else code])
        if place in done and "id" in write: now[write["id"]] = write["amount"]
def in_change_set(operation, writes):
    with bx.changes("Why not"):
        for write in writes: operation(write)
`;

export function planProgram(number: number, random: Random): Program {
  const orders = Array.from(
    { length: ORDERS_EACH },
    (_, index) => number * ORDERS_EACH + index + 1,
  );
  const victim = KILLED_IN_REHEARSAL[number % 8];
  const fatalStep = victim && random.integer(0, STEPS - 1);
  let kill: Program['kill'];
  const subject = victim || random.chance(0.5) ? 'supervised' : 'trusted';
  const connector = random.pick(['keyed', 'plain']);
  const some = (chance: number) => orders.filter(() => random.chance(chance));
  const payments: Intent[] = [];

  const steps = Array.from({ length: STEPS }, (_, step): Step => {
    const intents: Intent[] = [];
    const intend = (orderId?: number): Intent => {
      const tag = `${number}.${step}.${intents.length}`;
      const odd = random.chance(0.3) ? random.pick(ODD_REPLIES) : undefined;
      const isRejected = subject === 'supervised' && random.chance(0.1);
      intents.push({ tag, orderId, times: 1, odd, isRejected });
      return intents.at(-1)!;
    };
    const form = random.pick(['single', 'map', 'change set'] as const);
    const paid = Array.from({ length: random.integer(0, 2) }, () => intend());
    const lines = [
      ...make(`bx.${connector}.update_order`, some(0.5).map(intend), form),
      ...make(`bx.${connector}.pay`, paid, form),
    ];
    payments.push(...paid);
    if (payments.length > 0 && random.chance(0.6)) {
      const [earlier, isMeant] = [random.pick(payments), random.chance(0.3)];
      if (isMeant) earlier.times++;
      lines.push(...make(`bx.${connector}.pay${isMeant ? '.again' : ''}`, [earlier], 'single'));
    }
    if (victim && step === fatalStep) {
      const first = intend();
      kill = { victim, tag: first.tag, path: `/orders/${orders[0]}/lines` };
      lines.unshift(...make(`bx.${connector}.pay`, [first], 'single'));
      lines.push(`bx.${connector}.get_lines(id=${orders[0]})`);
    }
    return {
      reads: step === 0 ? orders : some(0.5),
      editsBefore: some(0.15),
      // The other writes of a .map are on their way meanwhile, and no ETag guards that instant.
      editsMeanwhile: form === 'map' ? [] : some(0.2),
      intents,
      code: ['report, now = [], dict(seen)', ...lines].join('\n'),
      isRepaired: random.chance(0.3),
    };
  });
  return { subject, connector, orders, steps, kill };
}

function make(operation: string, intents: Intent[], form: 'single' | 'map' | 'change set') {
  const writes = intents.map(({ tag, orderId: id }) =>
    id ? `dict(id=${id}, amount=seen[${id}] + 1, note="${tag}")` : `dict(amount=1, note="${tag}")`,
  );
  if (form === 'single')
    return writes.map((one) => `attempt([${one}], lambda: ${operation}(${one}))`);
  const all = `[${writes.join(', ')}]`;
  const call = form === 'map' ? `${operation}.map(${all})` : `in_change_set(${operation}, ${all})`;
  return [`attempt(${all}, lambda: ${call})`];
}
