import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;

const TOTAL = {
  name: 'Run limit',
  operations: ['erp.pay'],
  total: { of: 'args.amount', per: 'run' },
  when: 'total > 2000',
  role: 'cfo',
};

function config() {
  const acme = {
    keys: keysFor({ ana: ['clerk'], bo: ['admin'], al: ['approver'], fin: ['cfo'] }),
    connectors: {
      erp: erp.connector,
      slow: { ...erp.connector, rateLimit: { requests: 1, per: '250ms' } },
    },
    roles: { clerk: { read: ['*'], write: ['*'] }, cfo: {} },
    agents: { buyer: {}, hurried: { limits: { wallTimeMs: 6000 } } },
    approvals: { rules: [TOTAL] },
  };
  return { tenants: { acme } };
}

async function exec(code: string, language = 'python') {
  const { id } = await stack.session('ana', 'buyer');
  const cell = await stack.as('ana').execute(id, code, { language, wait: false } as object);
  return next(cell);
}
const next = (cell: Cell) => moveOn(stack.as('bo'), cell);
const requestOf = (cell: Cell) => stack.as('bo').getApproval(cell.approvalId!);
const sent = () => erp.ledger.map(({ id, body }) => ({ id, ...body }));

async function decide(cell: Cell, approve = true) {
  await stack.as('al').decide(cell.approvalId!, { approve });
  return next(cell);
}

beforeAll(async () => {
  erp = await ledgerSystem();
  stack = await Stack.start(config());
});

beforeEach(() => erp.reset());

it('asks once for a plain loop of 400 writes, and then sends exactly those', async () => {
  erp.listed = 400;
  const waiting = await exec(`
for order in bx.erp.get_orders():
    print(bx.erp.update_order(id=order["id"], amount=order["amount"] + order["id"])["amount"])`);
  const request = await requestOf(waiting);
  expect([request.changeCount, request.moreMayFollow, erp.ledger]).toEqual([400, undefined, []]);
  expect(request.changes[399]).toMatchObject({ before: { amount: 100 }, after: { amount: 500 } });

  const done = await decide(waiting);
  expect(done.status).toBe('succeeded');
  expect(sent()).toEqual(request.changes.map((change) => change.arguments));
  for (const { changes } of [done, await requestOf(waiting)]) {
    expect(changes.map(({ status }) => status)).toEqual(Array(400).fill('applied'));
  }
});

it('asks once for more writes in a Promise.all than the proxy takes at a time', async () => {
  const code = `(await Promise.all(Array.from({ length: 300 }, (_, n) => bx.erp.updateOrder({ id: n + 1, note: 'x' })))).length`;
  const waiting = await exec(code, 'javascript');
  expect((await requestOf(waiting)).changeCount).toBe(300);
  expect([(await decide(waiting)).value, erp.ledger.length]).toEqual([300, 300]);
});

describe.each([
  [
    'python',
    'import datetime\nfor n in (1, 2, 3): bx.erp.update_order(id=n, note=f"Seen {datetime.datetime.now()}")',
  ],
  [
    'javascript',
    'for (const id of [1, 2, 3]) await bx.erp.updateOrder({ id, note: `${Date.now()} ${Math.random()}` })',
  ],
])('in %s', (language, code) => {
  it('sends the times that were approved', async () => {
    const waiting = await exec(code, language);
    const { changes } = await requestOf(waiting);
    expect((await decide(waiting)).status).toBe('succeeded');
    expect([changes.length, sent()]).toEqual([3, changes.map((change) => change.arguments)]);
  });
});

it('asks once for a loop that calls the other language, and goes on in the same sandboxes', async () => {
  const { id } = await stack.session('ana', 'buyer');
  const reprice = 'def reprice(n): return bx.erp.update_order(id=n, amount=n)["amount"]';
  await stack.as('ana').execute(id, reprice);
  const code = 'await Promise.all([1, 2, 3].map((n) => bx.python.reprice(n)))';
  const waiting = await stack.as('ana').execute(id, code, { language: 'javascript' });
  expect([(await requestOf(waiting)).changeCount, erp.ledger]).toEqual([3, []]);
  expect([(await decide(waiting)).value, erp.ledger.length]).toEqual([[1, 2, 3], 3]);
  const attempts = await stack.sql('SELECT attempts FROM cells WHERE id = $1', [waiting.id]);
  expect(attempts).toEqual([{ attempts: 1 }]);
});

it('names the id that a create has yet to return, and sends the real one', async () => {
  const waiting = await exec(`
for amount in (5, 6):
    order = bx.erp.create_order(amount=amount)
    fresh = bx.erp.get_order(id=order["id"])
    bx.erp.update_order(id=order["id"], note=f"No. {order['id']} of {fresh['amount']}")`);
  const { changes, moreMayFollow } = await requestOf(waiting);
  expect([changes.length, moreMayFollow]).toEqual([4, undefined]);
  expect(changes[3]?.arguments).toEqual({
    id: '<id from write 3>',
    note: 'No. <id from write 3> of 6',
  });
  expect(erp.requests).toEqual([]);

  expect((await decide(waiting)).status).toBe('succeeded');
  expect(sent()[3]).toEqual({ id: 100003, note: 'No. 100003 of 6' });
});

it('shows reads what was written before them', async () => {
  const waiting = await exec(`
for _ in range(3):
    bx.erp.update_order(id=1, amount=bx.erp.get_order(id=1)["amount"] + 1)
bx.erp.delete_order(id=2)
bx.erp.create_order(amount=7)
bx.erp.pay(amount=sum(order["amount"] for order in bx.erp.get_orders()))`);
  const { changes } = await requestOf(waiting);
  expect(changes[2]).toMatchObject({ before: { amount: 102 }, after: { amount: 103 } });
  expect(changes[5]?.arguments).toEqual({ amount: 210 });
});

it('asks again for a write that was not approved, and shows those never reached as not sent', async () => {
  const waiting = await exec(`
number = bx.erp.pay(amount=1)["number"]
bx.erp.pay(amount=2 if number == 1 else 3)
bx.erp.pay(amount=4)`);
  const again = await decide(waiting);
  const asked = async (cell: Cell) =>
    (await requestOf(cell)).changes.map((change) => [change.arguments.amount, change.status]);
  expect([await asked(again), sent()]).toEqual([[[2, 'pending']], [{ amount: 1 }]]);

  expect((await decide(again)).status).toBe('succeeded');
  expect(sent()).toEqual([{ amount: 1 }, { amount: 2 }, { amount: 4 }]);
  expect(await asked(waiting)).toEqual([
    [1, 'applied'],
    [3, 'not_sent'],
    [4, 'applied'],
  ]);
});

describe('a loop that goes otherwise than its rehearsal is asked about only once more', () => {
  it.each([
    [
      'if its creates were approved the first time',
      `
for amount in (5, 6, 7):
    order = bx.erp.create_order(amount=amount)
    bx.erp.update_order(id=order["id"], note=f"Was {order['status']}")`,
      [3, 6],
    ],
    [
      'if a part of each batch was',
      `
extra = 1 if bx.erp.pay(amount=1)["number"] == 1 else 2
for n in (10, 20, 30): bx.erp.pay.map([{"amount": n}, {"amount": n + extra}])`,
      [6, 7],
    ],
  ])('%s', async (_when, code, [asked, made]) => {
    const again = await decide(await exec(code));
    expect((await requestOf(again)).changeCount).toBe(asked);
    expect([(await decide(again)).status, erp.ledger.length]).toEqual(['succeeded', made]);
  });

  it('if the record that it keeps writing has changed', async () => {
    const waiting = await exec(`
bx.erp.pay(amount=1)
for note in "abc":
    bx.erp.get_order(id=2)
    bx.erp.update_order(id=2, note=note)`);
    erp.edit(2, { status: 'cancelled' });
    const again = await decide(waiting);
    expect((await requestOf(again)).changeCount).toBe(3);
    expect([(await decide(again)).status, erp.ledger.length]).toEqual(['succeeded', 4]);
  });
});

describe('a record that somebody changes while the request waits', () => {
  it('is stale if the code had read it', async () => {
    const waiting = await exec(
      `for order in bx.erp.get_orders(): bx.erp.update_order(id=order["id"], status="approved")`,
    );
    erp.edit(3, { status: 'cancelled' });
    expect([(await decide(waiting)).error?.code, erp.ledger.length]).toEqual(['stale', 2]);
  });

  it('is shown anew if the code reads it only afterwards', async () => {
    const waiting = await exec(`
for n in (1, 2, 3):
    bx.erp.get_order(id=n)
    bx.erp.update_order(id=n, status="approved")`);
    erp.edit(2, { status: 'cancelled' });
    const again = await decide(waiting);
    expect((await requestOf(again)).changes).toMatchObject([{ before: { status: 'cancelled' } }]);
    expect(erp.ledger.length).toBe(1);
  });
});

it('refuses every write of a rejected request, without asking again', async () => {
  const waiting = await exec(`
codes = []
for n in (1, 2, 3):
    try: bx.erp.pay(amount=n)
    except bx.Error as error: codes.append(error.code)
codes`);
  const { value } = await decide(waiting, false);
  expect([value, erp.ledger]).toEqual([Array(3).fill('rejected'), []]);
});

it('judges totals over the whole request', async () => {
  const waiting = await exec('for n in (1, 2, 3): bx.erp.pay(amount=700 + n)');
  const { requirements } = await requestOf(waiting);
  expect(requirements.map(({ role }) => role)).toEqual(['approver', 'cfo']);
  await stack.as('fin').decide(waiting.approvalId!, { approve: true });
  expect([(await decide(waiting)).status, erp.ledger.length]).toEqual(['succeeded', 3]);
});

it('does not add a write to the planned one that it replaces', async () => {
  const code = 'bx.erp.pay(amount=1200 if bx.erp.pay(amount=1)["number"] == 1 else 1300)';
  const { requirements } = await requestOf(await decide(await exec(code)));
  expect(requirements.map(({ role }) => role)).toEqual(['approver']);
});

it("finishes an approved loop that takes longer than the cell's wall clock allows", async () => {
  const session = await stack.session('ana', 'hurried');
  const done = await decide(await session.exec('for n in range(30): bx.slow.pay(amount=n)'));
  expect([done.status, erp.ledger.length]).toEqual(['succeeded', 30]);
});

it('leaves no variable, file or output behind, and audits its reads as rehearsed', async () => {
  const session = await stack.session('ana', 'buyer');
  await session.exec('made = []');
  const waiting = await session.exec(`
bx.erp.pay(amount=1)
made.append(bx.erp.get_order(id=9)["id"])
with open("log.txt", "a") as log: log.write("once")
print("paid")
bx.erp.pay(amount=2)`);
  expect((await requestOf(waiting)).changeCount).toBe(2);
  const { json } = await stack.http('bo', `GET /v1/audit?cellId=${waiting.id}&kind=call`);
  expect(json.items).toMatchObject([{ operation: 'erp.get_order', outcome: 'rehearsed' }]);

  expect((await decide(waiting)).stdout).toBe('paid\n');
  expect((await session.exec('made, open("log.txt").read()')).value).toEqual([[9], 'once']);
});

it('starts no subagent, and says that more may follow', async () => {
  const waiting = await exec('bx.erp.pay(amount=1)\nbx.erp.pay(amount=2)\nbx.task.run("Pay more")');
  expect(await requestOf(waiting)).toMatchObject({ changeCount: 2, moreMayFollow: true });
  expect(await stack.sql('SELECT FROM runs')).toEqual([]);
});

it('asks once for the rest of a loop that a repair runs again', async () => {
  const session = await stack.session('ana', 'buyer');
  const loop = 'for n in range(1, 9):\n    bx.erp.pay(amount=n)\n    ';
  const failed = await decide(await session.exec(`${loop}assert n < 3`));
  expect([failed.status, erp.ledger.length]).toEqual(['failed', 3]);

  const repair = await session.exec(`${loop}pass`);
  expect((await requestOf(repair)).changeCount).toBe(5);
  expect([(await decide(repair)).status, erp.ledger.length]).toEqual(['succeeded', 8]);
});

it('keeps what was approved through a kill', async () => {
  const waiting = await exec(`
for amount in (5, 6):
    bx.erp.update_order(id=bx.erp.create_order(amount=amount)["id"], note="new")`);
  await stack.process.stop('SIGKILL');
  stack = await Stack.start(config(), { dataDir: stack.dataDir });
  expect([(await decide(waiting)).status, erp.ledger.length]).toEqual(['succeeded', 4]);
});
