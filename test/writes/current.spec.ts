import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { inTurn, type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;

const session = (subject = 'una') => stack.session(subject, 'buyer');
const exec = async (code: string, subject?: string) => (await session(subject)).exec(code);
const sent = () => erp.requests.filter(({ method }) => method !== 'GET');

async function approve(cell: Cell) {
  await stack.as('bo').decide(cell.approvalId!, { approve: true });
  return moveOn(stack.as('bo'), cell);
}

beforeAll(async () => {
  erp = await ledgerSystem();
  const unattended = { read: ['*'], writeUnattended: ['*'] };
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({
          ana: ['clerk'],
          una: ['trusted'],
          eu: ['regional'],
          max: ['masked'],
          wes: ['writer'],
          bo: ['admin'],
        }),
        connectors: {
          erp: erp.connector,
          keyed: { ...erp.connector, idempotencyHeader: 'Idempotency-Key' },
          slow: { ...erp.connector, volatile: ['days_open'] },
        },
        roles: {
          clerk: { read: ['*'], write: ['*'] },
          trusted: unattended,
          writer: { writeUnattended: ['*'] },
          regional: {
            ...unattended,
            rows: [{ operations: ['erp.get_lines'], where: 'region == "EU"' }],
          },
          masked: { ...unattended, mask: { iban: 'redact' } },
        },
        agents: { buyer: {} },
      },
    },
  });
});

beforeEach(() => erp.reset());

describe('a record that somebody else has changed', () => {
  it.each([
    ['a single write', 'bx.erp.update_order(id=1, status="approved")'],
    ['a .map', 'bx.erp.update_order.map([{"id": n, "status": "approved"} for n in (2, 1)])'],
    ['a deletion', 'bx.erp.delete_order(id=1)'],
  ])('during the approval of %s is not written', async (_what, write) => {
    const waiting = await exec(`bx.erp.get_order(id=1)\n${write}`, 'ana');
    const { changes } = await stack.as('bo').getApproval(waiting.approvalId!);
    expect(changes.at(-1)).toMatchObject({ before: { id: 1, status: 'open' } });

    erp.edit(1, { status: 'cancelled' });
    expect([(await approve(waiting)).error?.code, sent()]).toEqual(['stale', []]);
  });

  const RAISE = 'bx.erp.update_order(id=2, amount=order["amount"] + 1)';
  it.each([
    ['itself', 'bx.erp.get_order(id=2)', RAISE],
    ['itself, for a change set', 'bx.erp.get_order(id=2)', `with bx.changes("Raise"): ${RAISE}`],
    ['its list', 'bx.erp.get_orders()[1]', RAISE],
    ['a reply', 'bx.erp.update_order(id=2, note="mine")', RAISE],
  ])(
    'since an earlier cell saw it in %s is stale until it is read again',
    async (_how, read, write) => {
      erp.listed = 2500;
      const { exec } = await session();
      await exec(`order = ${read}`);
      erp.edit(2, { amount: 500 });
      expect([(await exec(write)).error?.code, erp.orderAt(2)?.amount]).toEqual(['stale', 500]);

      const again = await exec(`order = bx.erp.get_order(id=2)\n${write}`);
      expect([again.error, erp.orderAt(2)?.amount]).toEqual([undefined, 501]);
    },
  );

  it.each([
    ['by an id from pandas', 'order = bx.erp.get_order(id=2.0)', { amount: 500 }, 'pass'],
    [
      'before a list that omits the change',
      'order = bx.erp.get_order(id=2)',
      { lines: [] },
      'bx.erp.get_orders()',
    ],
  ])('is stale if it was read %s', async (_how, read, edit, later) => {
    const { exec } = await session();
    await exec(read);
    erp.edit(2, edit);
    expect([(await exec(`${later}\n${RAISE}`)).error?.code, sent()]).toEqual(['stale', []]);
  });

  it("does not get a failed cell's recorded result once that write is seen to be undone", async () => {
    const { exec } = await session();
    const hold = (how: string) =>
      `bx.erp.get_order(id=2)\nbx.erp.update_order${how}(id=2, note="hold")`;
    await exec(`${hold('')}\n1 / 0`);
    erp.edit(2, { note: 'go' });
    expect((await exec(hold(''))).error?.code).toBe('duplicate');
    expect([(await exec(hold('.again'))).error, erp.orderAt(2)?.note]).toEqual([undefined, 'hold']);
  });

  it('is stale for a fork of the session that read it', async () => {
    const source = await session();
    const { id: cellId } = await source.exec('order = bx.erp.get_order(id=2)');
    erp.edit(2, { amount: 500 });
    await source.exec('bx.erp.get_order(id=2)');
    const fork = await stack.as('una').forkSession(source.id, cellId);
    expect((await stack.as('una').execute(fork.id, RAISE)).error?.code).toBe('stale');
  });

  it('is no obstacle to a caller who could never read it', async () => {
    const { exec } = await session('wes');
    await exec('bx.erp.update_order(id=2, note="a")');
    erp.edit(2, { amount: 500 });
    expect((await exec('bx.erp.update_order(id=2, note="b")')).status).toBe('succeeded');
  });

  it('is not replaced by code that found none', async () => {
    const { exec } = await session();
    await exec('bx.erp.get_order(id=100001)');
    erp.edit(100_001, { amount: 7 });
    expect((await exec('bx.erp.replace_order(id=100001, amount=1)')).error?.code).toBe('stale');
  });

  it('stops the rest of a change set that was in doubt meanwhile', async () => {
    erp.interfere = inTurn({ isApplied: true });
    const waiting = await exec(`
try:
    with bx.changes("Raise"):
        for n in (1, 2, 3): bx.erp.update_order(id=n, amount=101)
except bx.Error as e: outcome = [e.code, e.details["applied"], e.details["stale"]]
outcome`);
    erp.edit(3, { amount: 500 });
    await stack.as('bo').settle(waiting.approvalId!, { outcome: 'happened' });
    expect((await moveOn(stack.as('bo'), waiting)).value).toEqual(['stale', [0, 1], [2]]);
    expect(erp.orderAt(3)?.amount).toBe(500);
  });

  it('is not overwritten by a resend under the same key', async () => {
    erp.interfere = () => (erp.edit(1, { amount: 500 }), { isApplied: false });
    const cell = await exec('bx.keyed.update_order(id=1, amount=101)');
    expect([cell.status, sent().length]).toEqual(['in_doubt', 1]);
  });

  it('in the last moment is caught by its ETag', async () => {
    erp.hasEtags = true;
    erp.interfere = () => void erp.edit(1, { amount: 500 });
    const cell = await exec('bx.erp.update_order(id=1, amount=101)');
    expect([cell.error?.code, sent()[0]!.headers['if-match'], erp.ledger]).toEqual([
      'stale',
      '"0"',
      [],
    ]);
  });
});

describe('a record that nobody else has changed', () => {
  const THRICE = `
for _ in range(3): bx.erp.update_order(id=1, amount=bx.erp.get_orders()[0]["amount"] + 1)
bx.erp.get_order(id=1)
bx.erp.update_order(id=1, note="a"); bx.erp.update_order(id=1, note="b")`;
  let views = 0;

  it.each<[string, Partial<LedgerSystem>]>([
    ['has ETags', { hasEtags: true }],
    ['is not in the replies', { repliesWithOrder: false }],
    ['counts its reads', { extras: () => ({ views: ++views }) }],
    [
      'tells the time in seconds',
      { extras: () => ({ as_of: new Date().toISOString().slice(0, 19) }) },
    ],
  ])('can be written many times if it %s', async (_trait, traits) => {
    Object.assign(erp, traits);
    const { exec } = await session();
    await exec('import time; bx.erp.get_order(id=1); time.sleep(1)');
    expect((await exec(`bx.erp.update_order(id=1, status="new")${THRICE}`)).error).toBeUndefined();
    expect(erp.orderAt(1)).toMatchObject({ amount: 103, note: 'b' });
  });

  it('is told from one that was, although both count their reads', async () => {
    erp.extras = () => ({ views: ++views });
    const waiting = await Promise.all(
      [1, 2].map((id) => exec(`bx.erp.update_order(id=${id}, note="x")`, 'ana')),
    );
    erp.edit(2, { status: 'cancelled' });
    const cells = await Promise.all(waiting.map(approve));
    expect(cells.map(({ error }) => error?.code)).toEqual([undefined, 'stale']);
  });

  it('may differ in a field that the config calls volatile', async () => {
    erp.edit(1, { days_open: 1 });
    const waiting = await exec('bx.slow.update_order(id=1, note="x")', 'ana');
    erp.edit(1, { days_open: 2 });
    expect((await approve(waiting)).status).toBe('succeeded');
  });
});

it('shows each step of a change set with its true before and after', async () => {
  const waiting = await exec(
    `
with bx.changes("Steps"):
    bx.erp.update_order(id=1, amount=1)
    bx.erp.replace_order(id=100001, amount=7)
    bx.erp.update_order(id=1, note="later")
    bx.erp.update_order(id=100001, amount=8)
    bx.erp.delete_order(id=1)`,
    'ana',
  );
  expect((await stack.as('bo').getApproval(waiting.approvalId!)).changes).toMatchObject([
    { before: { amount: 100 }, after: { amount: 1 } },
    { before: null, after: { amount: 7 } },
    { before: { amount: 1, note: null }, after: { amount: 1, note: 'later' } },
    { before: { amount: 7 }, after: { amount: 8 } },
    { before: { note: 'later' }, after: null },
  ]);
  expect([(await approve(waiting)).error, erp.ledger.length]).toEqual([undefined, 5]);
});

describe('a whole record that is written back', () => {
  const READ = 'order = bx.erp.get_order(id=1)\n';

  it.each(['**order', 'id=1, body=order'])(
    'as %s goes without its read-only fields',
    async (args) => {
      let views = 0;
      erp.extras = () => ({ views: ++views });
      const cell = await exec(`${READ}order["amount"] = 5\nbx.erp.replace_order(${args})`);
      expect(cell.changes).toMatchObject([
        { status: 'applied', after: { createdBy: 'eva', amount: 5 } },
      ]);
      expect(Object.keys(erp.ledger[0]!.body)).toEqual([
        'status',
        'amount',
        'note',
        'iban',
        'lines',
      ]);
    },
  );

  it('is refused if a read-only field was changed', async () => {
    const { error } = await exec(`${READ}order["createdBy"] = "me"\nbx.erp.replace_order(**order)`);
    expect(error).toMatchObject({
      code: 'invalid_arguments',
      message: expect.stringContaining('createdBy is read-only'),
    });
    expect(sent()).toEqual([]);
  });

  it.each([
    ['lines that a row rule hid', 'eu', 'order["lines"][0]["quantity"] = 2'],
    ['a masked value', 'max', 'del order["iban"]'],
  ])('is refused if it would erase %s', async (_what, subject, change) => {
    const { error } = await exec(`${READ}${change}\nbx.erp.replace_order(**order)`, subject);
    expect([error?.code, sent()]).toEqual(['denied', []]);
    expect(
      (await exec(`${READ}bx.erp.update_order(id=1, amount=5)`, subject)).error,
    ).toBeUndefined();
  });
});
