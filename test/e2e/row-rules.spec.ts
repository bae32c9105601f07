import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { orderSystem } from '../support/order-system.js';
import { denied, expectOutcomes } from '../support/outcomes.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: Awaited<ReturnType<typeof orderSystem>>;
let bare: typeof erp;

const ownRegion = (connector: string) => ({
  operations: [`${connector}.list_orders`, `${connector}.get_order`],
  where: 'region == user.region',
});
const via = (field: string, ...names: string[]) => ({
  operations: names.map((name) => `erp.${name}`),
  via: { field, operation: 'erp.get_order' },
});
const SCOPED = [
  { ...ownRegion('erp'), creates: ['erp.create_order'], unrelated: ['erp.get_revenue'] },
  via('order_id', 'list_lines', 'get_line', 'ship'),
  via('id', 'get_order_lines', 'close_order'),
];

beforeAll(async () => {
  [erp, bare] = await Promise.all([orderSystem(), orderSystem(false)]);
  const keys = keysFor({
    ana: ['plain'],
    vic: ['scoped'],
    cy: ['clerk'],
    una: ['unscoped'],
    eva: ['approver', 'signer'],
    uma: ['approver', 'signer'],
    pam: ['approver', 'plain'],
    bo: ['admin'],
  }).map((key) => ({ ...key, attributes: { region: key.subject === 'uma' ? 'US' : 'EU' } }));
  const roles = {
    plain: { read: ['*'], writeUnattended: ['*'], rows: [ownRegion('erp'), ownRegion('bare')] },
    scoped: { read: ['erp.*'], writeUnattended: ['erp.*'], rows: SCOPED },
    clerk: { read: ['erp.*'], write: ['erp.*'], rows: SCOPED },
    unscoped: { read: ['erp.*'], write: ['erp.*'] },
    signer: { rows: SCOPED },
  };
  const connectors = { erp: erp.connector, bare: bare.connector };
  stack = await Stack.start({
    tenants: {
      acme: { keys, roles, connectors, agents: { helper: {} }, approvals: { holdMs: 0 } },
    },
  });
});

beforeEach(() => {
  for (const system of [erp, bare]) {
    system.edits.clear();
    Object.assign(system, { brokenOrder: 0, mostAtOnce: 0 }).requests.length = 0;
  }
});

const exec = async (subject: string, code: string) =>
  (await stack.session(subject, 'helper')).exec(code);
const writes = () =>
  [...erp.requests, ...bare.requests]
    .filter(({ method }) => method !== 'GET')
    .map(({ url }) => url.pathname);

const FIRST = { id: 1, region: 'EU', amount: 1001, status: 'open' };
const SUPPLIER = { id: 1, name: 'Acme', region: 'US' };

describe.each(['erp', 'bare'])('a rule that names two reads of %s', (connector) => {
  it('filters every other read of the same records, and leaves the rest alone', async () => {
    const snapshot = JSON.stringify([FIRST]);
    await expectOutcomes(stack, 'ana', connector, {
      'late_orders()': [FIRST],
      'get_worklist()': [FIRST],
      'list_suppliers(expand="all")': [
        { ...SUPPLIER, orders: [FIRST], biggest_order: null, snapshot },
      ],
      'list_suppliers()': [SUPPLIER],
      'list_parts()[0]["name"]': 'Bolt',
      'create_supplier(region="US")["region"]': 'US',
    });
  });

  it('denies what it cannot filter, and names the rule to add', async () => {
    const toAdd = (field: string) =>
      denied(`via: { field: ${field}, operation: ${connector}.get_order }`);
    await expectOutcomes(stack, 'ana', connector, {
      'get_order_lines(id=2)': toAdd('id'),
      'list_lines()': toAdd('order_id'),
      'get_line(id=20)': toAdd('order_id'),
      'update_line(id=20, sku="A")': toAdd('order_id'),
      'close_order(id=2)': toAdd('id'),
      'ship(order_id=2)': toAdd('order_id'),
      'create_order(region="US")': denied('creates: '),
      'count_orders()': denied('cannot be filtered'),
      'export_orders()': denied('a file or plain text'),
      'search()': denied('cannot tell'),
      'get_revenue()': denied('unrelated: '),
    });
    expect(writes()).toEqual([]);
  });
});

it('offers no operation that row rules deny', async () => {
  const { value } = await exec('ana', '[one["name"] for one in bx.search("")]');
  const listed = (await stack.as('ana').catalog({})).map(({ name }) => name);
  for (const names of [value, listed]) {
    expect(names).toEqual(expect.arrayContaining(['erp.late_orders', 'erp.list_parts']));
    expect(names).not.toContain('erp.close_order');
  }
});

it('has the doctor and the catalog say the same of each operation', async () => {
  const { stdout } = await runBx(['doctor', '--json', '--config', stack.configPath]);
  const { findings } = JSON.parse(stdout) as { findings: { check: string; detail: string }[] };
  const detailOf = (role: string) =>
    findings.find(({ check }) => check === `Rows of the role ${role} of acme`)?.detail;
  const { reasons } = await stack.as('bo').catalogEntry('erp.close_order', { role: 'plain' });

  expect(detailOf('plain')).toMatch(/^Filtered: .*erp\.late_orders/m);
  expect(detailOf('plain')).toMatch(/^Allowed as unrelated: .*erp\.list_parts/m);
  expect(detailOf('plain')).toContain(
    reasons[1]!.replace('Row rules of plain:', 'Denied: erp.close_order.'),
  );
  expect(detailOf('scoped')).toMatch(/^Filtered through a parent: .*erp\.close_order/m);
});

describe('a via rule', () => {
  const OUTSIDE = denied('outside your row scope');

  it('scopes reads by their arguments and by each row', async () => {
    await expectOutcomes(stack, 'vic', 'erp', {
      'get_order_lines(id=1).__len__()': 2,
      'get_order_lines(id=2)': OUTSIDE,
      'get_order_lines(id=99)': OUTSIDE,
      'list_lines(order_id=3.0)[1]["id"]': 31,
      'list_lines(order_id=2)': OUTSIDE,
      'list_lines.first(3)[2]["id"]': 30,
      'get_line(id=10)["sku"]': 'SKU-10',
      'get_line(id=20)': OUTSIDE,
      'get_revenue()[0]["id"]': 1,
    });
    expect(erp.requests.map(({ url }) => url.pathname)).not.toContain('/orders/2/lines');
  });

  it('reads each parent once, a few at a time, and records that without their values', async () => {
    const cell = await exec(
      'vic',
      'sorted({line["order_id"] % 2 for line in bx.erp.list_lines()})',
    );
    expect(cell.value).toEqual([1]);
    expect(erp.requests.filter(({ url }) => url.pathname.startsWith('/orders/'))).toHaveLength(40);
    expect(erp.mostAtOnce).toBeLessThanOrEqual(8);
    const records = await stack.as('bo').audit({ cellId: cell.id, kind: 'call' });
    expect(records.map(({ operation }) => operation).sort()).toEqual([
      'erp.get_order',
      'erp.list_lines',
    ]);
    expect(await stack.everythingStored()).not.toMatch(/SKU-20\b|amount\W+1004\b/);
  });

  it('fails a list whose parent cannot be read, and does not quote the system', async () => {
    erp.brokenOrder = 2;
    const { error } = await exec('vic', 'bx.erp.list_lines()');
    expect(error?.message).toMatch(/erp.get_order failed for a parent record\.$/);
  });

  it('scopes writes', async () => {
    await expectOutcomes(stack, 'vic', 'erp', {
      'close_order(id=2)': OUTSIDE,
      'close_order.map([{"id": 3}, {"id": 4}])': OUTSIDE,
      'ship(order_id=2)': OUTSIDE,
      'ship(items=[{"order_id": 1}, {"order_id": 2}])': OUTSIDE,
      'ship(carrier="DHL")': denied('it needs order_id'),
      'update_line(id=20, order_id=1)': OUTSIDE,
      'update_line(id=10, order_id=2)': OUTSIDE,
      'close_order(id=1)': { done: true },
      'ship(order_id=1)': { done: true, order_id: 1 },
      'update_line(id=10, sku="A")': { done: true, sku: 'A' },
    });
    expect(writes()).toEqual(['/orders/1/close', '/shipments', '/lines/10']);
  });

  async function approve(cell: Cell, approver: string, requester: string) {
    await stack.as(approver).decide(cell.approvalId!, { approve: true });
    return moveOn(stack.as(requester), cell);
  }

  it('is checked again after an approval', async () => {
    const waiting = await exec('cy', 'bx.erp.close_order(id=1)');
    erp.edits.set(1, { region: 'US' });
    expect([(await approve(waiting, 'bo', 'cy')).error?.code, writes()]).toEqual(['denied', []]);
  });

  it.each(['close_order(id=1)', 'ship(order_id=1)', 'update_line(id=10, sku="A")'])(
    'decides who may approve %s, although the requester has no rule',
    async (write) => {
      const waiting = await exec('una', `bx.erp.${write}["done"]`);
      for (const approver of ['uma', 'pam']) {
        const { viewer, changes } = await stack.as(approver).getApproval(waiting.approvalId!);
        expect([viewer.obstacle, changes[0]!.arguments]).toEqual(['hidden_rows', {}]);
      }
      expect((await approve(waiting, 'eva', 'una')).value).toBe(true);
    },
  );
});
