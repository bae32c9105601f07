import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let system: Awaited<ReturnType<typeof stockSystem>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const REPRICE = `
try:
    with bx.changes("Reprice bolts") as changes:
        for n in (1, 2, 3):
            bx.erp.update_part(id=n, price=bx.erp.get_part(id=n)["price"] + n)
    outcome = [part["price"] for part in changes.results]
except bx.Error as e:
    outcome = [e.code, e.details["applied"], str(e)]
outcome`;

const exec = async (code: string) => (await stack.session('ana', 'buyer')).exec(code);
const statuses = ({ changes }: Cell) => changes.map(({ status }) => status);

async function approve(cell: Cell) {
  await stack.as('bo').decide(cell.approvalId!, { approve: true });
  return moveOn(stack.as('ana'), cell);
}

beforeAll(async () => {
  [system, model] = [await stockSystem(), await startModelServer()];
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['approver'] }),
        connectors: { erp: { ...system.connector, idempotencyHeader: 'Idempotency-Key' } },
        roles: {
          analyst: { read: ['erp.*'], write: ['erp.update_part'], mask: { cost: 'redact' } },
        },
        agents: { buyer: { limits: { maxCalls: 5, maxChanges: 500 } } },
        approvals: { holdMs: 0 },
      },
    },
  });
});

beforeEach(() => {
  system.parts.clear();
  system.applied.length = system.requests.length = 0;
});

describe('a change set', () => {
  it('asks once, shows before and after under the masks, and sends with If-Match', async () => {
    const waiting = await exec(REPRICE);
    const [approval, ...others] = await stack.as('bo').approvals({ status: 'pending' });
    expect([others, system.applied]).toEqual([[], []]);
    expect(approval).toMatchObject({
      reason: 'Reprice bolts',
      changes: [1, 2, 3].map((id) => ({
        before: { id, price: 10, cost: '***' },
        after: { id, price: 10 + id, cost: '***' },
      })),
    });

    const cell = await approve(waiting);
    expect([cell.value, statuses(cell)]).toEqual([
      [11, 12, 13],
      ['applied', 'applied', 'applied'],
    ]);
    expect(
      system.requests
        .filter(({ method }) => method === 'PATCH')
        .map(({ headers }) => headers['if-match']),
    ).toEqual(Array(3).fill('"1"'));
  });

  it('sends nothing if any record has changed, even in a masked field', async () => {
    const waiting = await exec(REPRICE);
    system.parts.set(3, { ...system.partAt(3), cost: 8 });
    const cell = await approve(waiting);
    expect(cell.value).toEqual(['stale', [], expect.stringContaining('1 of 3 records changed')]);
    expect([system.applied, statuses(cell)]).toEqual([[], Array(3).fill('not_sent')]);
  });

  it.each([
    [422, 'upstream_error'],
    [412, 'stale'],
  ])('says exactly what was applied when a write fails midway with %d', async (status, code) => {
    const waiting = await exec(REPRICE);
    system.faults = ['none', status];
    const cell = await approve(waiting);
    expect(cell.value).toEqual([
      code,
      [0],
      expect.stringContaining('The first 1 of 3 writes were applied'),
    ]);
    expect([system.applied.length, statuses(cell)]).toEqual([1, ['applied', 'failed', 'not_sent']]);
  });

  it('counts as one call however large, and may write one record twice', async () => {
    const code =
      'with bx.changes("All"): bx.erp.update_part.map([{"id": n % 499 + 1, "price": n} for n in range(500)])';
    expect((await approve(await exec(code))).status).toBe('succeeded');
    expect([system.applied.length, system.partAt(1).price]).toEqual([500, 499]);
    expect((await exec(code.replace('500', '501'))).error?.code).toBe('too_large');
  });

  it.each([
    ['raises', '1 / 0', 'runtime_error'],
    ['holds a write that is denied', 'bx.erp.create_move(qty=1)', 'denied'],
  ])('is dropped whole if its block %s', async (_what, last, code) => {
    const cell = await exec(
      `with bx.changes("x"):\n    bx.erp.update_part(id=1, price=1)\n    ${last}`,
    );
    expect([cell.error?.code, cell.changes, system.applied]).toEqual([code, [], []]);
  });
});

describe('a dry run', () => {
  const CODE =
    'bx.erp.update_part(id=1, price=5)\nwith bx.changes("x"): bx.erp.update_part(id=2, price=6)';
  const SHOWN = [5, 6].map((price) => ({
    status: 'dry_run',
    before: { price: 10 },
    after: { price },
  }));

  it('of a cell shows the changes and sends nothing', async () => {
    const { id } = await stack.session('ana', 'buyer');
    expect(await stack.as('ana').execute(id, CODE, { dryRun: true })).toMatchObject({
      status: 'succeeded',
      changes: SHOWN,
    });
    expect(system.applied).toEqual([]);
  });

  it('of a run does too, and tells the model', async () => {
    model.script({ calls: [CODE] }, { text: 'It would reprice two.' });
    expect(
      await stack.as('ana').run({ agent: 'buyer', goal: 'Reprice', dryRun: true }),
    ).toMatchObject({ status: 'succeeded', cells: [{ changes: SHOWN }] });
    expect([system.applied, model.told(1)]).toEqual([[], expect.stringContaining('dry run')]);
  });

  it("of a run shows each cell what the run's earlier cells would have written", async () => {
    model.script(
      { calls: [CODE] },
      { calls: ['bx.erp.get_part(id=2)["price"]'] },
      { text: 'Done.' },
    );
    const { cells } = await stack.as('ana').run({ agent: 'buyer', goal: 'Reprice', dryRun: true });
    expect([cells[1]?.value, system.applied]).toEqual([6, []]);
  });
});
