import type { AuditRecord, Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { inTurn, type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

const REQUEST = ['approval.requested by ana', 'approval.decided approved by bo'];

let stack: Stack;
let erp: LedgerSystem;

beforeAll(async () => {
  erp = await ledgerSystem();
  const acme = {
    keys: keysFor({ ana: ['clerk'], bo: ['admin'] }),
    connectors: { erp: erp.connector },
    roles: { clerk: { read: ['*'], write: ['*'] } },
    agents: { buyer: { languages: ['python', 'javascript'] } },
  };
  stack = await Stack.start({ tenants: { acme } });
});

beforeEach(() => erp.reset());

async function start(code: string, language = 'python') {
  const { id } = await stack.session('ana', 'buyer');
  return (await stack.http('ana', `POST /v1/sessions/${id}/cells`, { code, language }))
    .json as Cell;
}

async function decide(cell: Cell, approve = true) {
  await stack.as('bo').decide(cell.approvalId!, { approve });
  return moveOn(stack.as('ana'), cell);
}

function inBrief({ kind, operation, outcome, subject }: AuditRecord) {
  if (kind === 'call') return `${operation} ${outcome}`;
  return [kind, outcome, 'by', subject].filter(Boolean).join(' ');
}

const search = (id: number | string) => stack.as('bo').audit({ businessId: String(id) });
const trailOf = async (id: number | string) => (await search(id)).map(inBrief);
/** Less the reads that bx makes to preview and check a write. */
const writesOf = async (id: number) => (await trailOf(id)).filter((one) => !/get_order/.test(one));

describe("a search for an order's id", () => {
  it('finds its reads, alone and in a long list, and no record with the same digits', async () => {
    erp.listed = 2500;
    erp.edit(1, { amount: 2471, note: '2471', views: 2471 });
    await start('bx.erp.get_order(id=2471), len(bx.erp.get_orders())');
    await start('bx.erp.get_order(id=1), bx.erp.get_order(id=24710)');
    await decide(await start('bx.erp.pay(amount=2471, year=2471, page=2471, ref="PO-24710")'));
    expect(await trailOf(2471)).toEqual(['erp.get_order ok', 'erp.get_orders ok']);
    // The last rows are stored as they are, and a full chunk as columns.
    expect(await trailOf(1471)).toEqual(['erp.get_orders ok']);
    expect(await trailOf('po-24710')).toEqual([...REQUEST, 'erp.pay ok']);
  });

  it('finds who asked for a write and who decided', async () => {
    const update = (id: number) => `bx.erp.update_order(id=${id}, amount=1)`;
    const first = await start(update(4711));
    expect(await writesOf(4711)).toEqual([REQUEST[0]]);
    await decide(first);
    await decide(await start(update(4712)), false);

    expect(await writesOf(4711)).toEqual([...REQUEST, 'erp.update_order ok']);
    expect(await writesOf(4712)).toEqual([
      REQUEST[0],
      'approval.decided rejected by bo',
      'erp.update_order rejected',
    ]);
  });

  it('finds its write in a .map and in a shared request', async () => {
    await decide(
      await start('bx.erp.update_order.map([{"id": n, "amount": 5003} for n in (5001, 5002)])'),
    );
    expect(await writesOf(5002)).toEqual([...REQUEST, 'erp.update_order ok', 'map ok']);
    expect(await trailOf(5003)).toEqual([]);

    const together =
      'await Promise.all([5011, 5012].map((id) => bx.erp.updateOrder({ id, amount: 1 })))';
    await decide(await start(together, 'javascript'));
    expect(await writesOf(5012)).toEqual([...REQUEST, 'erp.update_order ok']);
  });

  it('finds a write of a change set that was stale, or never sent', async () => {
    const changeSet = (...ids: number[]) =>
      start(
        `with bx.changes("Reprice"):\n  for n in [${ids}]: bx.erp.update_order(id=n, amount=1)`,
      );
    const stale = await changeSet(6001, 6002);
    erp.edit(6001, { status: 'cancelled' });
    expect((await decide(stale)).error?.code).toBe('stale');

    erp.interfere = inTurn({ isApplied: false, status: 422, body: { error: 'Locked' } });
    await decide(await changeSet(6003, 6004));
    expect(erp.ledger).toEqual([]);
    for (const id of [6002, 6004])
      expect(await writesOf(id)).toEqual([...REQUEST, 'changes failed']);
    const by = (operation: string) => stack.as('bo').audit({ businessId: '6004', operation });
    expect([await by('erp.update_order'), await by('erp.pay')]).toMatchObject([
      [{ operation: 'changes' }],
      [],
    ]);
  });

  it('finds the request for a create, though only its reply has the id', async () => {
    const reply = (number: number) => ({ isApplied: true, status: 200, body: { number } });
    erp.interfere = inTurn(reply(7001), reply(7002), reply(7003));
    await decide(await start('bx.erp.pay(amount=1)'));
    await decide(await start('bx.erp.pay.map([{"amount": 1}, {"amount": 2}])'));
    for (const id of [7001, 7002, 7003])
      expect(await trailOf(id)).toEqual([...REQUEST, 'erp.pay ok']);
  });

  it('finds the one request of a loop that creates records and then changes them', async () => {
    const reply = (number: number) => ({ isApplied: true, status: 200, body: { number } });
    erp.interfere = inTurn(reply(7101), reply(7102));
    const code = `first = bx.erp.pay(amount=1)["number"]
bx.erp.pay(amount=2, parent=first)
for n in (7103, 7104): bx.erp.update_order(id=n, amount=1)`;
    expect((await decide(await start(code))).status).toBe('succeeded');
    expect(await writesOf(7102)).toEqual([...REQUEST, 'erp.pay ok']);
    expect(await writesOf(7104)).toEqual([...REQUEST, 'erp.update_order ok']);
  });

  it('finds who settled a write whose outcome was unknown', async () => {
    erp.interfere = inTurn({ isApplied: true });
    const inDoubt = await decide(await start('bx.erp.pay(order=8001, amount=1)'));
    await stack.http('bo', `POST /v1/approvals/${inDoubt.approvalId}/settlement`, {
      outcome: 'happened',
    });
    await eventually(
      async () => (await stack.as('ana').getCell(inDoubt.id)).status === 'succeeded',
    );
    const approvals = (await trailOf(8001)).filter((one) => one.startsWith('approval'));
    expect(approvals).toEqual([...REQUEST, REQUEST[0], 'approval.decided happened by bo']);
  });
});
