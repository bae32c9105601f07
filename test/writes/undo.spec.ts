import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { connect } from '../support/connector.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { inTurn, type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { shopSystem } from '../support/shop-system.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;
let shop: Awaited<ReturnType<typeof shopSystem>>;
let demo: Awaited<ReturnType<typeof demoErp>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const IBAN = 'DE89370400440532013000';
const STOCK_PLUGIN = `
const number = { type: 'integer' };
const taking = (properties) => ({ type: 'object', properties, required: ['id'] });
const part = { id: 1, onHand: 40 };
export default () => ({
  operations: {
    get_part: { effect: 'read', summary: 'A part', parameters: taking({ id: number }), call: () => part },
    set_count: {
      effect: 'write',
      summary: 'Sets its stock',
      parameters: taking({ id: number, onHand: number }),
      record: { read: 'get_part', by: ['id'], change: 'update' },
      call: (fields) => Object.assign(part, fields),
    },
  },
});`;

async function exec(code: string, subject = 'una', agent = 'buyer') {
  const cell = await (await stack.session(subject, agent)).exec(code);
  expect(cell.error).toBeUndefined();
  return cell;
}
const undo = (cell: Cell, subject = 'una') => stack.as(subject).undoCell(cell.id);
const orders = (...ids: number[]) => ids.map(erp.orderAt);
const reasons = ({ value }: Cell) =>
  (value as { leftAlone: { reason: string }[] }).leftAlone.map(({ reason }) => reason);

async function decide(cell: Cell, approve = true) {
  await stack.as('val').decide(cell.approvalId!, { approve });
  return moveOn(stack.as('bo'), cell);
}

beforeAll(async () => {
  [erp, shop, demo, model] = await Promise.all([
    ledgerSystem(),
    shopSystem(),
    demoErp(),
    startModelServer(),
  ]);
  const unattended = { read: ['*'], writeUnattended: ['*'] };
  const undo = {
    pay: { operation: 'pay', arguments: { refunds: 'result.number', amount: 'args.amount' } },
    delete_order: { operation: 'replace_order', arguments: { id: 'args.id', body: 'before' } },
    update_order: null,
    pay_all: { operation: 'pay', arguments: { refunds: 'result.number', to: 'args.payee' } },
  };
  const cap = {
    name: 'Daily limit',
    operations: ['capped.update_order'],
    total: { of: 'args.amount', per: 'day' },
    when: 'total > 150',
  };
  stack = await Stack.start({
    sandbox: { driver: process.env.WRITES_DRIVER },
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({
          ana: ['clerk'],
          una: ['trusted'],
          max: ['masked'],
          wes: ['writer'],
          bea: ['blind'],
          tom: ['tokened'],
          rob: ['scoped'],
          bo: ['admin'],
          boss: ['admin', 'trusted'],
          val: ['approver'],
        }),
        connectors: {
          erp: erp.connector,
          told: { ...erp.connector, undo },
          demo: demo.connector,
          shop: shop.connector,
          rpc: shop.declared,
          capped: erp.connector,
          stock: { plugin: scratchFile('stock.mjs', STOCK_PLUGIN) },
        },
        roles: {
          clerk: { read: ['*'], write: ['*'] },
          trusted: unattended,
          writer: { writeUnattended: ['*'] },
          masked: { ...unattended, mask: { iban: 'redact', unitCost: 'redact' } },
          blind: { ...unattended, mask: { id: 'redact' } },
          tokened: { ...unattended, mask: { iban: 'token' } },
          scoped: { ...unattended, rows: [{ operations: ['erp.*'], where: 'status == "open"' }] },
        },
        agents: {
          buyer: {},
          scripter: { languages: ['javascript'] },
        },
        // So that an approved undo is taken up again from its journal, as after a kill.
        approvals: { holdMs: 0, rules: [cap] },
      },
      small: { keys: keysFor({ sam: [] }), agents: { buyer: {} }, quotas: { sessions: 2 } },
    },
  });
});

beforeEach(() => [erp, shop].forEach((system) => system.reset()));

describe('an undo leaves the records as they began', () => {
  it.each([
    ['a loop', 'for n in (1, 2, 3): bx.erp.update_order(id=n, status="held", note="late")'],
    ['a whole body', 'bx.erp.update_order(id=1, body={"amount": 7, "lines": []})'],
    ['a PUT that dropped fields', 'bx.erp.replace_order(id=1, status="new")'],
    [
      'a record written back',
      'o = bx.erp.get_order(id=1)\no["amount"] = 5\nbx.erp.replace_order(**o)',
    ],
    ['two writes to a record', 'for n in (5, 6): bx.erp.update_order(id=1, amount=n)'],
    [
      'two in a change set',
      'with bx.changes("x"):\n  for n in (5, 6): bx.erp.update_order(id=1, amount=n)',
    ],
    ['a create', 'bx.erp.create_order(amount=5)'],
    [
      'a create that was then changed',
      'bx.erp.update_order(id=bx.erp.create_order(amount=5)["id"], amount=6)',
    ],
    ['a PUT that created', 'bx.erp.replace_order(id=100001, amount=5)'],
    ['a deletion with a declared inverse', 'bx.told.delete_order(id=2)'],
  ])('after %s', async (_what, code) => {
    const began = orders(1, 2, 3, 100_001);
    const cell = await exec(code);
    expect(orders(1, 2, 3, 100_001)).not.toEqual(began);
    expect(cell.changes.filter(({ irreversible }) => irreversible)).toEqual([]);

    const undone = await undo(cell);
    expect(undone.error).toBeUndefined();
    expect(undone.value).toEqual({ undone: cell.changes.length, leftAlone: [] });
    expect(orders(1, 2, 3, 100_001)).toEqual(began);
    const newestFirst = cell.changes.map(({ callId }) => [callId]).reverse();
    expect(undone.changes.map(({ undoes }) => undoes)).toEqual(newestFirst);
  });

  it('for an agent that has only JavaScript', async () => {
    const cell = await exec('await bx.erp.updateOrder({ id: 1, amount: 5 })', 'una', 'scripter');
    expect([(await undo(cell)).status, erp.orderAt(1)?.amount]).toEqual(['succeeded', 100]);
  });

  it('of a plugin', async () => {
    await undo(await exec('bx.stock.set_count(id=1, onHand=3)'));
    expect((await exec('bx.stock.get_part(id=1)')).value).toEqual({ id: 1, onHand: 40 });
  });

  it('in a system that checks ETags', async () => {
    erp.hasEtags = true;
    await undo(await exec('for n in (5, 6): bx.erp.update_order(id=1, amount=n)'));
    expect(erp.ledger.map(({ body }) => body.amount)).toEqual([5, 6, 5, 100]);
  });

  it('after a write that a person had to settle', async () => {
    erp.interfere = inTurn({ isApplied: true });
    const doubted = await exec('bx.erp.update_order(id=1, amount=3)');
    await stack.as('val').settle(doubted.approvalId!, { outcome: 'happened' });
    await undo(await moveOn(stack.as('bo'), doubted));
    expect(erp.ledger.map(({ body }) => body.amount)).toEqual([3, 100]);
  });

  it('for a cell that called a script', async () => {
    const cells = [{ code: 'bx.erp.update_order(id=1, amount=3)' }];
    await stack.as('una').saveScript({ name: 'cut', agent: 'buyer', cells });
    await undo(await exec('bx.scripts.cut()'));
    expect(erp.ledger.map(({ body }) => body.amount)).toEqual([3, 100]);
  });

  it('cell by cell, although the system counts versions', async () => {
    erp.extras = () => ({ version: erp.ledger.length });
    const session = await stack.session('una', 'buyer');
    const first = await session.exec('bx.erp.update_order(id=1, amount=5)');
    const second = await session.exec('bx.erp.update_order(id=1, status="held")');
    expect(reasons(await undo(first))).toEqual(['changed']);
    for (const cell of [second, first]) expect(reasons(await undo(cell))).toEqual([]);
    expect(erp.orderAt(1)).toMatchObject({ amount: 100, status: 'open' });
  });

  it('for a run, with its repairs and subagents, from the command line', async () => {
    model.script(
      { calls: ['bx.erp.update_order(id=1, amount=5)\n1/0'] },
      {
        calls: ['bx.erp.update_order(id=1, amount=5)\nbx.task.run("Hold order 2", agent="buyer")'],
      },
      { calls: ['bx.erp.update_order(id=2, status="held")'] },
      { text: 'Held' },
      { text: 'Done' },
    );
    const began = orders(1, 2);
    const run = await stack.as('una').run({ agent: 'buyer', goal: 'Change two orders' });
    expect(erp.ledger).toHaveLength(2);

    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('una') };
    expect((await runBx(['undo', run.id], { env })).stdout).toContain('Writes undone: 2');
    expect(orders(1, 2)).toEqual(began);

    const receipt = (await stack.http('bo', `GET /v1/runs/${run.id}/receipt`)).text;
    const { stdout, stderr } = await runBx(['replay', scratchFile('receipt.json', receipt)]);
    expect(stdout + stderr).toMatch(/(\d) of \1 replayed cells gave the same output/);
  });

  it.each([
    ['one write', 'o(id=9, quantity=7)'],
    ['a change set', 'with bx.changes("x"):\n  o(id=9, quantity=7)\n  o(id=9, status="cancelled")'],
  ])('where the system changed another field along with %s', async (what, code) => {
    const read = async () => (await exec('bx.demo.get_order(id=9)')).value;
    await exec(`bx.demo.update_order(id=9, quantity=300, amount=${1000 + what.length})`);
    const began = await read();
    await undo(await exec(`o = bx.demo.update_order\n${code}`));
    expect(await read()).toEqual(began);
  });

  it.each([
    ['camelCase and a long decimal', '', 'u(id=1, unitCost=2, displayName="x")'],
    ['a nested object that is merged', '', 'u(id=1, address={"city": "Ulm", "floor": 2})'],
    ['a key that the code chose', '', 'u(id=1, displayName="x", idempotency_key="mine")'],
    ['another name for a field', '', 'bx.rpc.set_cost(id=1, cost=2)'],
    ['a create beneath a record', '', 'bx.shop.add_note(id=1, text="x")'],
    ...['data', 'item', 'data meta'].flatMap((envelope) => [
      [`a reply in ${envelope}`, envelope, 'u(id=1, displayName="x")'],
      [`a create in ${envelope}`, envelope, 'bx.shop.add_note(id=1, text="x")'],
      [
        `a change set in ${envelope}`,
        envelope,
        'with bx.changes("x"):\n  u(id=1, unitCost=2)\n  u(id=1, displayName="x")',
      ],
      [
        `a body in ${envelope}`,
        envelope,
        `bx.shop.wrap_item(id=1, ${envelope.slice(0, 4)}={"displayName": "x"})`,
      ],
    ]),
  ])('with %s', async (_what, envelope, code) => {
    shop.envelope = envelope;
    const began = shop.stored();
    const cell = await exec(`u = bx.shop.update_item\n${code}`);
    expect(shop.stored()).not.toEqual(began);
    expect(cell.changes.filter(({ irreversible }) => irreversible)).toEqual([]);
    const { error, value } = await undo(cell);
    expect(error ?? value).toEqual({ undone: cell.changes.length, leftAlone: [] });
    expect(shop.stored()).toEqual(began);
  });
});

describe('an undo leaves alone', () => {
  it.each([
    ['update', 'bx.erp.update_order(id=1, amount=5)', 1],
    ['create', 'bx.erp.create_order(amount=5)', 100_002],
  ])('a record that has changed since its %s', async (_what, code, id) => {
    const cell = await exec(`bx.erp.update_order(id=2, amount=5)\n${code}`);
    erp.edit(id, { status: 'shipped' });
    const { value } = await undo(cell);
    const { callId, operation } = cell.changes[1]!;
    expect(value).toEqual({ undone: 1, leftAlone: [{ callId, operation, reason: 'changed' }] });
    expect(orders(id, 2)).toMatchObject([{ amount: 5, status: 'shipped' }, { amount: 100 }]);
  });

  it("somebody's edit between two of the writes", async () => {
    const session = await stack.session('una', 'buyer');
    let reads = 0;
    erp.extras = () => {
      if (erp.ledger.length === 1 && ++reads === 2) erp.edit(1, { amount: 50 });
      return {};
    };
    const cell = await session.exec(
      'bx.erp.update_order(id=1, amount=5)\nfor _ in range(2): bx.erp.get_order(id=1)\nbx.erp.update_order(id=1, amount=6)',
    );
    expect([reasons(await undo(cell)), erp.orderAt(1)?.amount]).toEqual([['changed'], 50]);
  });

  it('what the request had marked as impossible to undo', async () => {
    const writes = [
      'erp.pay(amount=1)',
      'erp.delete_order(id=1)',
      'told.update_order(id=2, amount=5)',
      'erp.update_order(id=3, amount=5)',
      'told.pay(amount=12.50)',
    ];
    const waiting = await exec(writes.map((write) => `bx.${write}`).join('\n'), 'ana');
    const { changes } = await stack.as('val').getApproval(waiting.approvalId!);
    expect(changes.map(({ irreversible }) => !!irreversible)).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);

    const undone = await decide(await undo(await decide(waiting), 'ana'));
    expect(reasons(undone)).toEqual(Array(3).fill('irreversible'));
    const bodies = erp.ledger.slice(5).map(({ body }) => body);
    expect(bodies).toEqual([{ refunds: 5, amount: 12.5 }, { amount: 100 }]);
  });

  it.each([
    ['a field that no read shows', 'una', 'bx.shop.update_item(id=1, password="new")'],
    ['a declared inverse that lacks a value', 'una', 'bx.told.pay_all(amount=1)'],
    ['a create whose id is starred out', 'bea', 'bx.erp.create_order(amount=5)'],
  ])('%s, as its mark said', async (_what, subject, code) => {
    const cell = await exec(code, subject);
    expect(cell.changes).toMatchObject([{ irreversible: true }]);
    expect(reasons(await undo(cell, subject))).toEqual(['irreversible']);
  });

  it('a new record that was edited before its declared deletion', async () => {
    const cell = await exec('bx.rpc.add_note(text="x")');
    shop.records.get('/items/1/notes/2')!.text = 'mine';
    expect(reasons(await undo(cell))).toEqual(['changed']);
    shop.records.get('/items/1/notes/2')!.text = 'x';
    expect([reasons(await undo(cell)), shop.records.has('/items/1/notes/2')]).toEqual([[], false]);
  });

  it("a record that has left the caller's rows", async () => {
    const cell = await exec('for n in (1, 2): bx.erp.update_order(id=n, amount=3)', 'rob');
    erp.edit(1, { status: 'shipped' });
    expect(reasons(await undo(cell, 'rob'))).toEqual(['changed']);
    expect(orders(1, 2)).toMatchObject([{ amount: 3 }, { amount: 100 }]);
  });

  it('the writes of a run that was erased', async () => {
    model.script({ calls: ['bx.erp.update_order(id=1, amount=3)'] }, { text: 'Done' });
    const { id } = await stack.as('una').run({ agent: 'buyer', goal: 'Cut order 1' });
    await stack.as('bo').eraseRun(id);
    const undone = await stack.as('una').undoRun(id);
    expect([reasons(undone), erp.ledger.length]).toEqual([['irreversible'], 1]);
  });

  it('what is undone already, also by an undo at the same moment', async () => {
    const cell = await exec('bx.told.pay(amount=3)');
    await Promise.all([undo(cell), undo(cell), undo(cell)]);
    expect([reasons(await undo(cell)), erp.ledger.length]).toEqual([['undone'], 2]);
  });
});

describe('an undo', () => {
  it('is one request, sends nothing if rejected or stale, and can then be asked for again', async () => {
    const cell = await decide(
      await exec('for n in (1, 2): bx.erp.update_order(id=n, amount=5)', 'ana'),
    );
    const waiting = await undo(cell, 'ana');
    expect(await stack.as('val').getApproval(waiting.approvalId!)).toMatchObject({
      operation: 'changes',
      reason: `Undo cell ${cell.id}.`,
      changes: [2, 1].map((id) => ({ before: { id, amount: 5 }, after: { id, amount: 100 } })),
    });
    expect((await decide(waiting, false)).error?.code).toBe('rejected');

    const again = await undo(cell, 'ana');
    erp.edit(1, { note: 'mine' });
    expect([(await decide(again)).error?.code, erp.ledger.length]).toEqual(['stale', 2]);
    expect(reasons(await decide(await undo(cell, 'ana')))).toEqual(['changed']);
    expect(orders(1, 2)).toMatchObject([{ amount: 5 }, { amount: 100 }]);
  });

  it.each([
    ['masked', 'max'],
    ['that the caller may not read', 'wes'],
  ])('restores a value %s without showing it', async (_what, subject) => {
    const cell = await exec('bx.erp.update_order(id=1, iban="GB33BUKB20201555555555")', subject);
    erp.interfere = inTurn({ isApplied: false, status: 422, body: { error: `Not ${IBAN}` } });
    const [refused, undone] = [await undo(cell, subject), await undo(cell, subject)];
    expect([refused.status, undone.status, erp.orderAt(1)?.iban]).toEqual([
      'failed',
      'succeeded',
      IBAN,
    ]);
    const records = await stack.as('bo').audit({ sessionId: undone.sessionId });
    const shown = subject === 'max' ? [refused, undone, records] : [refused, undone.changes];
    expect(JSON.stringify(shown)).not.toContain(IBAN);
  });

  it.each([
    ['a field', 'bx.erp.update_order(id=1, iban=bx.erp.get_order(id=2)["iban"])'],
    ['a whole record', 'bx.erp.replace_order(**{**bx.erp.get_order(id=1), "amount": 3})'],
  ])('restores %s that its caller knows only by a token', async (_what, code) => {
    erp.edit(2, { iban: 'GB33BUKB20201555555555' });
    const began = orders(1);
    const undone = await undo(await exec(code, 'tom'), 'tom');
    expect([orders(1), erp.ledger.length]).toEqual([began, 2]);
    expect(JSON.stringify(undone)).not.toMatch(/DE89|GB33/);
  });

  it('counts toward totals', async () => {
    const cell = await exec('for n in (1, 2): bx.capped.update_order(id=n, amount=3)');
    const waiting = await undo(cell);
    expect([waiting.status, erp.ledger.length]).toEqual(['waiting_approval', 2]);
    expect((await decide(waiting)).value).toMatchObject({ undone: 2 });
  });

  it('of a dry run sends nothing', async () => {
    const { id } = await stack.session('una', 'buyer');
    const code = 'bx.erp.update_order(id=1, amount=3)';
    const { value } = await undo(await stack.as('una').execute(id, code, { dryRun: true }));
    expect([value, erp.ledger]).toEqual([{ undone: 0, leftAlone: [] }, []]);
  });

  it('hides a short masked value that it passes under another name', async () => {
    shop.records.get('/items/1')!.unitCost = 73;
    const undone = await undo(await exec('bx.rpc.set_cost(id=1, cost=2)', 'max'), 'max');
    expect(undone.changes[0]?.arguments).toEqual({ id: 1, cost: '***' });
    expect(shop.records.get('/items/1')?.unitCost).toBe(73);
  });

  it('does not use up the quota of sessions', async () => {
    const cell = await exec('1', 'sam');
    for (let turn = 0; turn < 2; turn++) await undo(cell, 'sam');
    const { sessionId } = await undo(cell, 'sam');
    await eventually(async () => (await stack.as('sam').getSession(sessionId)).status === 'ended');
  });

  it.each([
    [{ pai: null }, 'undo.pai: there is no write named pai'],
    [{ pay: { operation: 'refund' } }, 'undo.pay: there is no write named refund'],
    [{ pay: { operation: 'get_order' } }, 'undo.pay: there is no write named get_order'],
  ])('cannot be declared as %j', async (undo, message) => {
    await expect(connect({ ...erp.connector, undo })).rejects.toThrow(message);
  });

  it("is under the caller's rights, and only an admin's for somebody else", async () => {
    const cell = await exec('bx.erp.update_order(id=1, amount=5)');
    await expect(undo(cell, 'max')).rejects.toMatchObject({ code: 'not_found' });
    const byCode = `bx.call("changes", {"undo": {"kind": "cell", "id": "${cell.id}"}})`;
    expect((await (await stack.session('max', 'buyer')).exec(byCode)).error?.code).toBe('denied');
    expect((await undo(cell, 'bo')).error?.code).toBe('denied');
    expect(erp.ledger).toHaveLength(1);
    expect((await undo(cell, 'boss')).value).toMatchObject({ undone: 1 });
  });

  it('is refused while the cell waits', async () => {
    const waiting = await exec('bx.erp.pay(amount=1)', 'ana');
    await expect(undo(waiting, 'ana')).rejects.toMatchObject({ code: 'conflict' });
  });

  it('is linked to the original in the trail', async () => {
    const cell = await exec('bx.erp.update_order(id=1, amount=5)');
    const { id } = await undo(cell);
    const trailOf = (cellId: string) => stack.as('bo').audit({ cellId });
    const holds = (kind: string, detail: object) =>
      expect.objectContaining({ kind, detail: expect.objectContaining(detail) });
    expect(await trailOf(cell.id)).toContainEqual(holds('cell.undo_requested', { undoCellId: id }));
    expect(await trailOf(id)).toContainEqual(holds('call', { undoes: [cell.changes[0]!.callId] }));
  });

  it('lets the session make the write anew', async () => {
    const session = await stack.session('una', 'buyer');
    await undo(await session.exec('bx.told.pay(amount=3)\n1/0'));
    expect((await session.exec('bx.told.pay(amount=3)')).changes).toMatchObject([
      { status: 'applied' },
    ]);
  });
});
