import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { serve } from '../support/http-server.js';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;
let shop: Awaited<ReturnType<typeof serve>>;

/** Its records are made under keys that the caller chooses. */
const SHOP = `
openapi: 3.0.3
paths:
  /items:
    post:
      operationId: create_item
      requestBody: &item { content: { application/json: { schema: { type: object, properties: { sku: { type: string }, price: { type: number }, state: { type: string } } } } } }
      responses: &one { 200: *item }
  /items/{sku}:
    parameters: [{ name: sku, in: path, required: true, schema: { type: string } }]
    get: { operationId: get_item, responses: *one }
    patch: { operationId: update_item, requestBody: { content: { application/json: {} } }, responses: *one }
  /parts:
    post: { operationId: create_part, requestBody: *item, responses: *one }
  /parts/{ref}:
    parameters: [{ name: ref, in: path, required: true, schema: { type: string } }]
    get: { operationId: get_part, responses: *one }
    patch: { operationId: update_part, requestBody: { content: { application/json: {} } }, responses: *one }
`;

function serveShop() {
  const records = new Map<string, object>();
  return serve(async ({ method, url, body }, response) => {
    if (url.pathname === '/items/demote') {
      await stack.sql(`UPDATE api_keys SET roles = '{blind}' WHERE subject = 'dee'`);
    }
    const given = JSON.parse(body || '{}');
    const path = method === 'POST' ? `${url.pathname}/${given.sku}` : url.pathname;
    if (method !== 'POST' && !records.has(path)) return void response.writeHead(404).end();
    records.set(path, { state: 'new', ...records.get(path), ...given });
    return records.get(path);
  });
}

const TOTAL = {
  name: 'Run limit',
  operations: ['erp.pay'],
  total: { of: 'args.amount', per: 'run' },
  when: 'total > 2000',
  role: 'cfo',
};

function config() {
  const acme = {
    keys: keysFor({
      ana: ['clerk'],
      bo: ['admin'],
      al: ['approver'],
      fin: ['cfo'],
      mia: ['masked'],
      una: ['trusted'],
      bea: ['blind'],
      dee: ['clerk'],
      max: ['approver', 'screened'],
    }),
    connectors: {
      erp: erp.connector,
      shop: { openapi: scratchFile('shop.yaml', SHOP), baseUrl: shop.url },
      slow: { ...erp.connector, rateLimit: { requests: 1, per: '250ms' } },
    },
    roles: {
      clerk: { read: ['*'], write: ['*'] },
      masked: { read: ['*'], write: ['*'], mask: { id: 'token' } },
      trusted: { read: ['*'], write: ['erp.pay'], writeUnattended: ['erp.update_order'] },
      blind: { write: ['*'] },
      screened: { mask: { iban: 'redact' } },
      cfo: {},
    },
    agents: { buyer: {}, hurried: { limits: { wallTimeMs: 6000 } } },
    approvals: { rules: [TOTAL] },
  };
  const brief = { ...acme, keys: keysFor({ ben: ['clerk'] }), approvals: { rehearsalMs: 1000 } };
  return { sandbox: { driver: process.env.WRITES_DRIVER }, tenants: { acme, brief } };
}

async function exec(code: string, language = 'python', who = 'ana') {
  const { id } = await stack.session(who, 'buyer');
  const cell = await stack.as(who).execute(id, code, { language, wait: false } as object);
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
  [erp, shop] = await Promise.all([ledgerSystem(), serveShop()]);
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

it.each([
  [
    'python',
    `
for amount in (5, 6):
    order = bx.erp.create_order(amount=amount)
    fresh = bx.erp.get_order(id=order["id"])
    bx.erp.update_order(id=order["id"], note=f"No. {order['id']} of {fresh['amount']}")`,
  ],
  [
    'javascript',
    `
for (const amount of [5, 6]) {
  const { id } = await bx.erp.createOrder({ amount });
  const fresh = await bx.erp.getOrder({ id });
  await bx.erp.updateOrder({ id, note: 'No. ' + id + ' of ' + fresh.amount });
}`,
  ],
])(
  'names the id that a create in %s has yet to return, and sends the real one',
  async (language, code) => {
    const waiting = await exec(code, language);
    const { changes, moreMayFollow } = await requestOf(waiting);
    expect([changes.length, moreMayFollow]).toEqual([4, undefined]);
    expect(changes[3]?.arguments).toEqual({
      id: '<id from write 3>',
      note: 'No. <id from write 3> of 6',
    });
    expect(erp.requests).toEqual([]);

    expect((await decide(waiting)).status).toBe('succeeded');
    expect(sent()[3]).toEqual({ id: 100003, note: 'No. 100003 of 6' });
  },
);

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

it('leaves no variable or output behind in JavaScript', async () => {
  const { id } = await stack.session('ana', 'buyer');
  const run = (code: string) => stack.as('ana').execute(id, code, { language: 'javascript' });
  await run('const made = []');
  const waiting = await run(
    'for (const amount of [1, 2]) { await bx.erp.pay({ amount }); made.push(amount); console.log(amount) }',
  );
  expect((await requestOf(waiting)).changeCount).toBe(2);
  expect([(await decide(waiting)).stdout, (await run('made')).value]).toEqual(['1\n2\n', [1, 2]]);
});

it('starts no subagent, and says that more may follow', async () => {
  const waiting = await exec('bx.erp.pay(amount=1)\nbx.erp.pay(amount=2)\nbx.task.run("Pay more")');
  expect(await requestOf(waiting)).toMatchObject({ changeCount: 2, moreMayFollow: true });
  expect(await stack.sql('SELECT FROM runs')).toEqual([]);
});

it('shows nobody what it found if the caller has lost rights meanwhile', async () => {
  const code = 'bx.erp.pay(amount=1)\nbx.shop.update_item(sku="demote", price=1)';
  const { approvalId, error } = await exec(code, 'python', 'dee');
  expect([approvalId, error?.code, erp.ledger]).toEqual([undefined, 'denied', []]);
});

it('stops a loop at its time limit, and says that more may follow', async () => {
  const session = await stack.session('ben', 'buyer');
  const { approvalId } = await session.exec(
    'import time\nfor n in range(50): bx.erp.pay(amount=n); time.sleep(0.2)',
  );
  const { changeCount, moreMayFollow } = await stack.as('ben').getApproval(approvalId!);
  expect([moreMayFollow, erp.ledger]).toEqual([true, []]);
  expect(changeCount).toBeLessThan(10);
});

it('stops JavaScript at its time limit too', async () => {
  const { id } = await stack.session('ben', 'buyer');
  const code = 'for (const amount of [1, 2]) await bx.erp.pay({ amount })\nwhile (true);';
  const { approvalId } = await stack.as('ben').execute(id, code, { language: 'javascript' });
  const { moreMayFollow } = await stack.as('ben').getApproval(approvalId!);
  expect([moreMayFollow, erp.ledger]).toEqual([true, []]);
});

it('stops at its memory limit, which does the real cell no harm', async () => {
  const waiting = await exec(`
is_predicted = bx.erp.pay(amount=1)["number"] != 1
bx.erp.pay(amount=2)
if is_predicted: hoard = b"x" * 2**30
bx.erp.pay(amount=3)`);
  expect(await requestOf(waiting)).toMatchObject({ changeCount: 2, moreMayFollow: true });
  const again = await decide(waiting);
  expect([(await decide(again)).status, erp.ledger.length]).toEqual(['succeeded', 3]);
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

it('asks once for a loop that uses a masked new id', async () => {
  const code = `for n in (5, 6): bx.erp.pay(id=bx.erp.create_order(amount=n)["id"], amount=n)`;
  const waiting = await exec(code, 'python', 'mia');
  expect((await requestOf(waiting)).changes[3]?.arguments.id).toBe('<id from write 3>');
  expect([(await decide(waiting)).status, sent()[3]?.id]).toEqual(['succeeded', 100003]);
});

it.each([
  ['item', 'sku'],
  ['part', 'ref'],
])('asks once for a loop that changes a new %s under a key of its own', async (kind, key) => {
  const waiting = await exec(`
for sku in ("A-1", "A-2"):
    bx.shop.create_${kind}(sku=sku, price=1)
    for price in (2, 3): last = bx.shop.update_${kind}(${key}=sku, price=price)
last`);
  expect((await requestOf(waiting)).changes[4]).toMatchObject({ before: { price: 1 } });
  expect((await decide(waiting)).value).toEqual({ sku: 'A-2', price: 3, state: 'new' });
});

it('asks once for a loop that reads again what has changed since the session saw it', async () => {
  const session = await stack.session('ana', 'buyer');
  await session.exec('bx.erp.get_orders()');
  erp.edit(2, { amount: 200 });
  const waiting = await session.exec(
    'for n in (1, 2, 3): bx.erp.update_order(id=n, amount=bx.erp.get_order(id=n)["amount"] + 1)',
  );
  expect((await requestOf(waiting)).changeCount).toBe(3);
  expect([(await decide(waiting)).status, erp.orderAt(2)?.amount]).toEqual(['succeeded', 201]);
});

describe('the output as rehearsed', () => {
  it('is in the request and in the trail, with names for ids to come', async () => {
    const waiting = await exec(`
print("Before")
for n in (5, 6): print("Made", bx.erp.create_order(amount=n)["id"])
1 + 1`);
    const stdout = 'Before\nMade <id from write 1>\nMade <id from write 2>\n';
    expect((await requestOf(waiting)).output).toEqual({ stdout, stderr: '', valueText: '2' });
    const { json } = await stack.http(
      'bo',
      `GET /v1/audit?cellId=${waiting.id}&kind=approval.requested`,
    );
    const record = await stack.http('bo', `GET /v1/audit/${json.items[0].seq}`);
    expect(record.json.payload.output.stdout).toMatch(/^Before\nMade <id from/);
  });

  it('shows the error that would end the code', async () => {
    const { output, moreMayFollow } = await requestOf(await exec('bx.erp.pay(amount=1)\n1 / 0'));
    expect([output?.error, moreMayFollow]).toEqual([expect.stringContaining('by zero'), true]);
  });

  it('is cut when it is long', async () => {
    const { output } = await requestOf(await exec('bx.erp.pay(amount=1)\nprint("\\1" * 900_000)'));
    expect(output?.stdout.length).toBeLessThan(41_000);
  });

  it('is withheld from a viewer for whom a predicted result holds a masked value', async () => {
    const waiting = await exec('print(bx.erp.update_order(id=1, note="x")["iban"][::-1])');
    expect((await requestOf(waiting)).output?.stdout).toContain('7398ED');
    const { output, withheld, viewer } = await stack.as('max').getApproval(waiting.approvalId!);
    expect([output, withheld?.parts, viewer?.mayApprove]).toEqual([undefined, ['output'], true]);
  });

  it('tells nothing of a record to a requester who may not read it', async () => {
    const waiting = await exec('print(bx.erp.update_order(id=1, note="x"))', 'python', 'bea');
    expect((await requestOf(waiting)).output?.stdout).toMatch(/'note': 'x', 'iban': ''/);
  });
});

describe('striking out', () => {
  async function approveWithout(cell: Cell, places: number[], who = 'al') {
    const { changes } = await requestOf(cell);
    const strike = places.map((place) => changes[place]!.callId);
    return stack.as(who).decide(cell.approvalId!, { approve: true, strike, comment: 'Not these' });
  }
  const amounts = () => erp.ledger.map(({ body }) => body.amount).sort();
  const caught = (code: string) =>
    `try:\n    ${code}\nexcept bx.Error as error:\n    got = [error.code, error.details["struck"], error.details["applied"]]\ngot`;

  it('denies those writes of a loop, sends the rest, and is on record', async () => {
    const waiting = await exec(`
errors = []
for n in (1, 2, 3, 4):
    try: bx.erp.update_order(id=n, amount=n)
    except bx.Error as error: errors.append([n, error.code, error.message])
errors`);
    const { decisions, changes } = await approveWithout(waiting, [0, 2]);
    const done = await next(waiting);
    const denial = expect.stringMatching(/^al struck out .*Not these$/);
    expect([done.value, amounts()]).toEqual([[1, 3].map((n) => [n, 'denied', denial]), [2, 4]]);
    for (const shown of [done, await requestOf(waiting)]) {
      expect(shown.changes.map(({ status, struck }) => [status, struck])).toEqual(
        [1, 2].flatMap(() => [
          ['not_sent', true],
          ['applied', undefined],
        ]),
      );
    }
    const struck = [changes[0]?.callId, changes[2]?.callId];
    const trail = async (query: string) =>
      (await stack.http('bo', `GET /v1/audit?cellId=${waiting.id}&${query}`)).json.items;
    expect(decisions).toMatchObject([{ struck }]);
    expect(await trail('kind=approval.decided')).toMatchObject([{ detail: { struck } }]);
    expect(await trail('outcome=denied')).toHaveLength(2);
  });

  it.each([
    ['a .map', 'bx.erp.pay.map([{"amount": n} for n in (1, 2, 3)])'],
    ['a change set', 'with bx.changes("Pay"): [bx.erp.pay(amount=n) for n in (1, 2, 3)]'],
  ])('raises for %s once the rest is sent, also if it was rehearsed', async (_batch, code) => {
    for (const before of ['', 'bx.erp.pay(amount=0)\n']) {
      erp.reset();
      const waiting = await exec(before + caught(code));
      await approveWithout(waiting, [before ? 2 : 1]);
      expect((await next(waiting)).value).toEqual(['denied', [1], [0, 2]]);
      expect(amounts()).toEqual(before ? [0, 1, 3] : [1, 3]);
    }
  });

  it('lets the rest of a Promise.all finish before the denial ends it', async () => {
    const code = 'await Promise.all([1, 2, 3, 4].map((amount) => bx.slow.pay({ amount })))';
    const waiting = await exec(code, 'javascript');
    const { changes } = await approveWithout(waiting, [0]);
    expect((await next(waiting)).error?.code).toBe('denied');
    expect(amounts()).toEqual(
      changes
        .slice(1)
        .map((change) => change.arguments.amount)
        .sort(),
    );
  });

  it('adds up over the signers, all of whom the whole request still needs', async () => {
    const waiting = await exec(caught('bx.erp.pay.map([{"amount": 700 + n} for n in (1, 2, 3)])'));
    const first = await approveWithout(waiting, [2]);
    expect([first.status, first.changes[2]?.struck]).toEqual(['pending', true]);
    await approveWithout(waiting, [0], 'fin');
    expect([(await next(waiting)).value, amounts()]).toEqual([['denied', [0, 2], [1]], [702]]);
  });

  it('holds against a retry, even of a write that could go unattended', async () => {
    const code = `
bx.erp.pay(amount=1)
for attempt in range(3):
    try: bx.erp.update_order(id=1, amount=2); break
    except bx.Error: pass
bx.erp.pay(amount=3)`;
    const waiting = await exec(code, 'python', 'una');
    await approveWithout(waiting, [1]);
    expect([(await next(waiting)).status, amounts()]).toEqual(['succeeded', [1, 3]]);
  });

  it('takes one of several identical writes', async () => {
    const waiting = await exec(
      'for _ in range(3):\n    try: bx.erp.pay.again(amount=1)\n    except bx.Error: pass',
    );
    await approveWithout(waiting, [1]);
    expect([(await next(waiting)).status, amounts()]).toEqual(['succeeded', [1, 1]]);
  });

  it('is foreseen when the cell has to ask again', async () => {
    const waiting = await exec(`
number = bx.erp.pay(amount=1)["number"]
bx.erp.pay(amount=2 if number == 1 else 3)
try: bx.erp.pay(amount=4)
except bx.Error: bx.erp.pay(amount=5)`);
    await approveWithout(waiting, [2]);
    const again = await next(waiting);
    expect([(await decide(again)).status, amounts()]).toEqual(['succeeded', [1, 2, 5]]);
  });

  it('leaves those writes of an undo in place, for a later one to take back', async () => {
    const done = await decide(await exec('for n in (1, 2): bx.erp.update_order(id=n, amount=n)'));
    const undoing = await stack.as('ana').undoCell(done.id);
    await approveWithout(undoing, [0]);
    expect((await next(undoing)).value).toEqual({
      undone: 1,
      leftAlone: [
        { callId: done.changes[1]?.callId, operation: 'erp.update_order', reason: 'struck' },
      ],
    });
    expect([1, 2].map((id) => erp.orderAt(id)?.amount)).toEqual([100, 2]);
    await decide(await stack.as('ana').undoCell(done.id));
    expect(erp.orderAt(2)?.amount).toBe(100);
  });

  it("is refused for another request's write, and with a rejection", async () => {
    const [waiting, other] = [
      await exec('bx.erp.pay(amount=1)'),
      await exec('bx.erp.pay(amount=2)'),
    ];
    for (const [approve, { changes }] of [
      [true, other],
      [false, waiting],
    ] as const) {
      const decision = { approve, strike: [changes[0]!.callId] };
      await expect(stack.as('al').decide(waiting.approvalId!, decision)).rejects.toMatchObject({
        code: 'invalid_request',
      });
    }
    expect(await requestOf(waiting)).toMatchObject({ status: 'pending', decisions: [] });
  });
});

describe('a dry run', () => {
  async function dryRun(code: string, who = 'ana') {
    const session = await stack.session(who, 'buyer');
    return { session, cell: await stack.as(who).execute(session.id, code, { dryRun: true }) };
  }

  it('gets predicted results, which its reads then show', async () => {
    const { cell } = await dryRun(`
order = bx.erp.create_order(amount=7)
bx.erp.update_order(id=order["id"], amount=order["amount"] + 1)
for _ in range(2): bx.erp.update_order(id=1, amount=bx.erp.get_order(id=1)["amount"] + 1)
bx.erp.delete_order.map([{"id": 2}])
[order["amount"] for order in bx.erp.get_orders()]`);
    expect([cell.value, erp.ledger]).toEqual([[102, 100, 8], []]);
    expect(cell.changes.map(({ status }) => status)).toEqual(Array(5).fill('dry_run'));
    expect(cell.changes[1]?.arguments).toEqual({ id: '<id from write 1>', amount: 8 });
  });

  it('gets them in JavaScript too', async () => {
    const { id } = await stack.session('ana', 'buyer');
    const code =
      'await bx.erp.updateOrder({ id: 1, amount: 5 });\n(await bx.erp.getOrder({ id: 1 })).amount';
    const cell = await stack.as('ana').execute(id, code, { language: 'javascript', dryRun: true });
    expect([cell.value, cell.changes[0]?.status, erp.ledger]).toEqual([5, 'dry_run', []]);
  });

  it('does not make the same code stale when it then runs in earnest', async () => {
    const code = 'bx.erp.update_order(id=1, amount=5)\nbx.erp.get_order(id=1), bx.erp.get_orders()';
    const { session } = await dryRun(code);
    expect([(await decide(await session.exec(code))).status, sent()]).toEqual([
      'succeeded',
      [{ id: 1, amount: 5 }],
    ]);
  });

  it('leaves no made-up id that a later cell could send', async () => {
    const { session } = await dryRun('order = bx.erp.create_order(amount=7)');
    const { error } = await session.exec('bx.erp.pay(order=order["id"], amount=7)');
    expect(error?.message).toContain('a dry run made up');
  });
});

it('keeps what was approved through a kill', async () => {
  const waiting = await exec(`
for amount in (5, 6):
    bx.erp.update_order(id=bx.erp.create_order(amount=amount)["id"], note="new")`);
  await stack.process.stop('SIGKILL');
  stack = await Stack.start(config(), { dataDir: stack.dataDir });
  expect([(await decide(waiting)).status, erp.ledger.length]).toEqual(['succeeded', 4]);
});
