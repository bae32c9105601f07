import { hash } from 'node:crypto';
import type { Json, JsonObject } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { describe, expect, it } from '@jest/globals';
import { rightsOf, tenantOf } from '../../../../test/support/rights.js';
import { explainAccess } from '../explain-access.js';
import { rowVerdicts } from './describe-coverage.js';

/** `name(required, optional?) /path -> field field @table`, with `!` before a write. */
function operationOf(text: string): Operation {
  const [, bang, name, taken = '', path, returned = ''] =
    /^(!?)([\w.]+)(?:\((.*?)\))?(?: (\/\S*))?(?: -> (.*))?$/.exec(text)!;
  const words = returned.split(' ').filter(Boolean);
  const parameters = taken
    .split(', ')
    .filter(Boolean)
    .map((one) => ({ name: one.replace('?', ''), type: 'int', required: !one.endsWith('?') }));
  const fields = words.filter((word) => !word.startsWith('@'));
  return {
    name: name!.includes('.') ? name! : `erp.${name}`,
    summary: '',
    effect: bang ? 'write' : 'read',
    parameters,
    returns: { list: false, fields: fields.map((field) => ({ name: field, type: 'str' })) },
    path,
    tables: words.filter((word) => word.startsWith('@')).map((word) => word.slice(1)),
  };
}

const RULE = { operations: ['erp.list_orders', 'erp.get_order'], where: 'region == user.region' };
const ORDER = 'id region amount status';
const CATALOGS = {
  'with schemas': [`list_orders /orders -> ${ORDER}`, `get_order(id) /orders/{id} -> ${ORDER}`],
  'without schemas': ['list_orders /orders', 'get_order(id) /orders/{id}'],
  'without paths': ['list_orders', 'get_order(id)'],
};
const [EU, US] = [1, 2].map((id) => ({ id, region: id % 2 ? 'EU' : 'US' })) as [Json, Json];

const roleOf = (...rows: object[]) => ({ read: ['*'], writeUnattended: ['*'], rows });

function verdictOn(texts: string[], rows: object[] = [RULE]) {
  const tenant = tenantOf({ roles: { sales: roleOf(...rows) } });
  return rowVerdicts(tenant, texts.map(operationOf)).at(-1)!;
}

function callOf(text: string, args: JsonObject = {}, rows: object[] = [RULE]) {
  const catalog = [...CATALOGS['with schemas'], text].map(operationOf);
  const rights = rightsOf({ sales: roleOf(...rows) }, { region: 'EU' }, {}, catalog);
  const operation = catalog.at(-1)!;
  return { rights, operation, scope: rights.rowScope(operation, args) };
}

describe.each(Object.entries(CATALOGS))('beside a rule for orders %s', (_style, named) => {
  const TREATMENTS = {
    filtered: [
      'late_orders',
      'searchOrders(q)',
      'overdue /orders/overdue',
      'lateorders',
      'rush_orders',
      'get_customer_orders(id) /customers/{id}/orders',
      'list_orders_by_supplier(supplier_id)',
      'order_totals -> region total',
      'worklist -> id region amount',
      'worklist -> id region days_late reason',
      'dwh.backlog -> id region @orders',
      'crm.find_orders',
    ],
    denied: [
      'get_lines(id) /orders/{id}/lines',
      'get_buyer(id) /orders/{id}/buyer -> name region',
      'get_order_history(id)',
      'get_lines(id)',
      'list_lines(order_id)',
      'list_shipments -> id orderId',
      'late_orders -> id amount',
      'count_orders',
      'order_stats /orders/stats -> count',
      'totals_by_supplier',
      'sales_report /reports/sales',
      'supplier_spend(supplier_id)',
      'get_dashboard',
      'region_summary',
      'get_aging /reports/aging',
      'search(q) /search',
      'overdue',
      'dwh.best_parts -> part sold @parts @orders',
      '!close_order(id)',
      '!close(id) /orders/{id}/close',
      '!close(order_id) /close',
      '!close /close',
      '!close_all',
      '!cancel(po)',
      '!expedite(id)',
      '!ship(id) /ship/{id}',
      '!delete_line(id) /lines/{id}',
      'get_archived(id) /archive/{id}',
      'sales_by_month /sales-by-month',
      'sales_by_customer /sales-by-customer',
      '!update_line(id)',
      '!create_order /orders',
      '!batch(requests) /$batch',
      '!wms.ship(orderNumber)',
    ],
    unrelated: [
      'list_suppliers(order?) /suppliers -> id name region',
      'list_suppliers',
      'search_parts(q)',
      'list_parts -> id min_order_quantity last_order_id',
      'get_inventory',
      'get_widget(id) /widgets/{id}',
      '!update_supplier(id)',
      '!pay(amount) /payments',
      'stock_levels /stock-levels',
      'health /health',
      '!create_part /parts',
      'mail.list_messages',
      '!mail.send(id)',
    ],
    watched: [
      'get_rates',
      'mail.search(q)',
      'get_me',
      'get_supplier_notes(id) /suppliers/{id}/notes',
      'get_customer_activity(customer_id)',
      'ping',
      'list_borders',
      'get_tracking(id) /tracking/{id}',
      'deals_by_customer /deals-by-customer',
      'list_order_types',
      'count_suppliers',
      'get_work_order(id) /work_orders/{id}',
      '!notify(text) /notifications',
    ],
  };

  it.each(Object.entries(TREATMENTS))('operations are %s', (treatment, texts) => {
    const found = texts.map((text) => [text, verdictOn([...named, text]).treatment]);
    expect(found).toEqual(texts.map((text) => [text, treatment]));
  });
});

describe('a rule', () => {
  const named = CATALOGS['with schemas'];

  it('reaches an operation of another name that has the same schema', () => {
    const { treatment } = verdictOn([...named, `get_sale(id) /purchases/{id} -> ${ORDER}`]);
    expect(treatment).toBe('filtered');
  });

  it('leaves a kind of its own alone, however much it looks like the same', () => {
    const quote = `get_quote(id) /quotes/{id} -> ${ORDER} expiry`;
    expect(verdictOn([...named, quote]).treatment).toBe('unrelated');
  });

  it('tells a list of something else from a view of its records by their fields', () => {
    const lists = [
      'list_trucks -> id name region plate',
      'list_escalations -> id region amount age',
    ];
    const treatments = lists.map((text) => verdictOn([...named, text]).treatment);
    expect(treatments).toEqual(['unrelated', 'filtered']);
  });

  it('keeps the hash that sessions have stored for it', () => {
    const stored = `[{"operations":["erp.list_orders","erp.get_order"],"where":"region == user.region","creates":[],"nested":[],"ignore":[],"envelope":[]},["EU"]]`;
    const { grants } = callOf('late_orders').rights.readRights;
    expect(grants?.[0]?.rows).toEqual([hash('sha256', stored, 'base64url')]);
  });

  it('keeps purchase orders and sales orders apart', () => {
    const catalog = [
      'get_purchase_order(id) /companies({c})/purchaseOrders({id})',
      'get_sales_order(id) /companies({c})/salesOrders({id})',
      '!ship(id) /companies({c})/salesOrders({id})/ship',
    ];
    const on = (name: string) => verdictOn(catalog, [{ ...RULE, operations: [name] }]).treatment;
    expect(on('erp.get_sales_order')).toBe('denied');
    expect(on('erp.get_purchase_order')).not.toBe('denied');
  });

  it('holds while the connector that it names is down', () => {
    expect(verdictOn(['dwh.count_orders']).treatment).toBe('denied');
  });

  it("leaves another connector's orders to the rule for that connector", () => {
    const theirs = { operations: ['dwh.orders'], where: 'area == user.region' };
    const { reason } = verdictOn([...named, 'dwh.orders', 'dwh.late_orders'], [RULE, theirs]);
    expect(reason).toMatch(/^Only where area == user.region\. /);
  });

  it('still holds over the parts of its records where they have a rule about something else', () => {
    const catalog = [...named, 'get_lines(id) /orders/{id}/lines'];
    const treatments = ['sku != "secret"', 'area == user.region'].map(
      (where) => verdictOn(catalog, [RULE, { operations: ['erp.get_lines'], where }]).treatment,
    );
    expect(treatments).toEqual(['denied', 'filtered']);
  });

  it('can be told what is unrelated, even among what its pattern names', () => {
    for (const operations of [RULE.operations, ['erp.*']]) {
      const rule = { ...RULE, operations, unrelated: ['erp.search'] };
      expect(verdictOn([...named, 'search(q)'], [rule]).treatment).toBe('unrelated');
    }
  });

  it.each([
    ['get_lines(key) /orders/{key}/lines', 'via: { field: key, operation: erp.get_order }'],
    ['!close(orderId) /close', '{ operations: [erp.close], via: { field: orderId, operation'],
    ['!create_order /orders', '`creates: [erp.create_order]` to that rule in roles.sales.rows'],
    ['search(q)', '`unrelated: [erp.search]`'],
  ])('that denies %s names the setting to add, also in an explanation', (text, advice) => {
    const { rights, operation } = callOf(text);
    expect(() => rights.authorize(operation)).toThrow(advice);
    expect(explainAccess(rights, operation)).toMatchObject({
      access: 'denied',
      reasons: expect.arrayContaining([expect.stringContaining(advice)]),
    });
  });

  it.each([{}, { where: 'true', via: { field: 'id', operation: 'erp.get_order' } }])(
    'cannot be %j',
    (settings) =>
      expect(() => verdictOn([], [{ operations: ['erp.*'], ...settings }])).toThrow(
        'either `where` or `via`',
      ),
  );
});

describe('a reply that the catalog gave no warning of', () => {
  it.each<[string, Json, Json]>([
    ['get_worklist', [EU, US, { note: 'x' }], [EU, { note: 'x' }]],
    ['get_worklist', { items: [EU, US], total: 2 }, { items: [EU], total: null }],
    [
      'get_worklist',
      { body: JSON.stringify({ rows: [EU, US] }) },
      { body: JSON.stringify({ rows: [EU] }) },
    ],
    ['late_orders', { orders: [US], count: 1 }, { orders: [], count: null }],
    ['list_suppliers', { suppliers: [US], count: 1 }, { suppliers: [US], count: 1 }],
    ['list_suppliers', [{ id: 2, region: 'US', amount: 1, status: 'open' }, US], [US]],
    [
      'list_suppliers',
      [{ id: 1, total: 9, orders: [EU, { id: 2 }], 'orders@odata.count': 2 }],
      [{ id: 1, total: 9, orders: [EU], 'orders@odata.count': null }],
    ],
    [
      'list_suppliers',
      [{ id: 1, to_Orders: { results: [EU, US, { id: 4 }] } }],
      [{ id: 1, to_Orders: { results: [EU] } }],
    ],
    ['get_supplier(id)', { supplier: US }, { supplier: US }],
    ['list_payments', [US], [US]],
    ['list_suppliers', { data: [US], meta: { total: 1 } }, { data: [US], meta: { total: 1 } }],
    ['list_suppliers', { code: 0, data: { list: [US] } }, { code: 0, data: { list: [US] } }],
    [
      'get_part(id)',
      { id: 1, supplier: US, stock: [US], items: [US], by_customer: [US] },
      { id: 1, supplier: US, stock: [US], items: [], by_customer: [] },
    ],
    [
      'get_worklist',
      [{ note: 'Hi, which region\nis it?' }],
      [{ note: 'Hi, which region\nis it?' }],
    ],
    ['crm.get_contact(id)', { address: US, orders: [EU, US] }, { address: US, orders: [EU] }],
  ])('is filtered: %s %j', (text, reply, shown) => {
    expect(callOf(text).scope.reveal(reply)).toEqual(shown);
  });

  it.each<[string, Json]>([
    ['list_lines', [{ id: 20, order_id: 2 }]],
    ['list_lines', { page: { lines: [{ id: 20, order: 2 }] } }],
    ['get_part(id)', { id: 1, demand: JSON.stringify([{ orderNo: 'A2' }]) }],
    [
      'get_worklist',
      [
        ['id', 'region'],
        [2, 'US'],
      ],
    ],
    ['get_worklist', { columns: ['id', 'region'], data: [[2, 'US']] }],
    ['get_worklist', { sheet: 'id;region\n2;US\n' }],
    ['get_worklist', { order_count: 2 }],
    ['get_worklist', { lines: `${JSON.stringify(EU)}\n${JSON.stringify(US)}` }],
    ['get_worklist', [{ entityType: 'sale.order', entityId: 2 }]],
    ['get_part(id)', { id: 1, xml: '<order><region>US</region></order>' }],
    ['get_customer(id)', { id: 1, orders: [[2, 'US']] }],
    ['late_orders', [{ id: 2 }]],
  ])('is denied: %s %j', (text, reply) => {
    const { scope } = callOf(text);
    expect(scope.reveal(reply) ?? []).toEqual([]);
    expect(() => scope.assertJudged()).toThrow(/via: \{ field: .*unrelated: \[erp\./);
  });
});

it.each<[string, JsonObject, string | undefined]>([
  ['!pay /payments', { items: [{ orderId: 2 }] }, 'via: { field: orderId'],
  ['!pay /payments', { order: 'SO-2' }, 'via: { field: order,'],
  ['list_parts', { filter: 'orders/any(o: o/amount gt 5)' }, 'tests related records'],
  ['!escalate /escalate', { id: 2 }, 'via: { field: id,'],
  ['list_comments', { entity: 'orders', key: 2 }, 'unrelated: '],
  ['!create_part /parts', { id: 2 }, undefined],
  ['list_items', { filter: 'order_id eq 2' }, 'via: { field: order_id'],
  ['list_items', { domain: [['order_id', '=', 2]] }, 'via: { field: order_id'],
  ['list_suppliers', { $expand: 'parts($select=id)', fields: 'id,address.city' }, undefined],
  ['list_suppliers', { $expand: 'parts($expand=demand($select=id))' }, 'reshapes'],
  ['get_worklist', { select: 'id,amount' }, 'reshapes'],
  ['list_parts', { order: 'name', order_by: 'size2', order_id: null, select: 'id' }, undefined],
])('%s with %j is refused for: %s', (text, args, reason) => {
  const check = () => callOf(text).scope.checkArguments(args);
  if (reason) expect(check).toThrow(reason);
  else expect(check).not.toThrow();
});

describe('a via rule', () => {
  const via = (name: string, field: string) => ({
    operations: [`erp.${name}`],
    via: { field, operation: 'erp.get_order' },
  });

  /** Orders 1 and 3 are in the EU, 2 is in the US, and there are no others. */
  function judged<T>({ rights, scope }: ReturnType<typeof callOf>, judge: (of: typeof scope) => T) {
    for (const read of rights.rows.parents.missingFor(() => judge(scope))) {
      const record = [null, EU, US, EU][read.args.id as number] ?? null;
      rights.rows.parents.add({ ...read, record });
    }
    return judge(scope);
  }

  it('admits the rows whose parent is admitted, and none before that is read', () => {
    const call = callOf('list_lines', {}, [RULE, via('list_lines', 'order_id')]);
    const rows: Json[] = [
      { orderId: '1' },
      { order_id: 2 },
      { order_id: 9 },
      { order_id: null },
      {},
    ];
    expect(call.scope.filter(rows)).toEqual([]);
    expect(judged(call, (scope) => scope.filter(rows))).toEqual([rows[0]]);
  });

  it("takes a bare id for the parent's in the arguments, and for its own in a row", () => {
    const rows = [{ id: 2 }, 'text'];
    const shown = [1, 2].map((id) => {
      const call = callOf('get_lines(id)', { id }, [RULE, via('get_lines', 'id')]);
      return judged(call, (scope) => scope.filter(rows));
    });
    expect(shown).toEqual([rows, []]);
  });

  it.each<[JsonObject, Json | undefined, boolean]>([
    [{ order_id: 1 }, undefined, true],
    [{ body: { order_id: [1, 3] } }, undefined, true],
    [{ order_id: [1, 2] }, undefined, false],
    [{ order_id: 1, into_order_id: 2 }, undefined, false],
    [{ order_id: 1, region: 'US' }, undefined, false],
    [{ items: [{ order_id: 1 }, { line: 20 }] }, undefined, false],
    [{}, undefined, false],
    [{ sku: 'A' }, { order_id: 1 }, true],
    [{ order_id: 1 }, { order_id: 2 }, false],
    [{ order_id: 2 }, { order_id: 1 }, false],
    [{ order_id: 1 }, { id: 20 }, false],
  ])('judges a write of %j to %j: %s', (args, before, expected) => {
    const call = callOf('!act', args, [RULE, via('act', 'order_id')]);
    judged(call, (scope) => scope.askForParents(before ?? null));
    expect(call.scope.admitsWrite(before, args)).toBe(expected);
  });

  it('takes no id from within a filter for the whole reply', () => {
    const args = { filter: { not: { order_id: 1 } } };
    const call = callOf('list_lines', args, [RULE, via('list_lines', 'order_id')]);
    expect(judged(call, (scope) => scope.filter([{ sku: 'A' }]))).toEqual([]);
  });

  it('says so if no parent can be judged, and gives no empty list', () => {
    const rows = [{ ...RULE, where: 'region == user.area' }, via('list_lines', 'order_id')];
    const call = callOf('list_lines', {}, rows);
    judged(call, (scope) => scope.filter([{ order_id: 1 }]));
    expect(() => call.scope.assertJudged()).toThrow('for erp.get_order, you have no attribute');
  });

  it('may go through a parent that has a via rule itself', () => {
    const catalog = [...CATALOGS['with schemas'], 'get_line(id)', 'list_serials'].map(operationOf);
    const serials = {
      operations: ['erp.list_serials'],
      via: { field: 'line_id', operation: 'erp.get_line' },
    };
    const lines = via('get_line', 'order_id');
    const rights = rightsOf({ sales: roleOf(RULE, lines, serials) }, { region: 'EU' }, {}, catalog);
    const judge = () => rights.rowScope(catalog[3]!).filter([{ line_id: 10 }, { line_id: 20 }]);
    const records: Record<number, Json> = {
      1: EU,
      2: US,
      10: { order_id: 1 },
      20: { order_id: 2 },
    };
    for (let round = 0; round < 2; round++) {
      for (const read of rights.rows.parents.missingFor(judge)) {
        rights.rows.parents.add({ ...read, record: records[read.args.id as number]! });
      }
    }
    expect(judge()).toEqual([{ line_id: 10 }]);
  });

  it('stands in for a `where` whose pattern also names the operation', () => {
    const rows = [{ ...RULE, operations: ['erp.*'] }, via('close_order', 'id')];
    expect(verdictOn([...CATALOGS['without paths'], '!close_order(id)'], rows).treatment).toBe(
      'via',
    );
  });

  it('covers the kin of its own records, but hides no supplier for being reached from an order', () => {
    const catalog = [
      ...CATALOGS['without schemas'],
      'list_shipments /shipments',
      'get_buyer(id) /orders/{id}/supplier',
    ];
    const rows = [RULE, via('list_shipments', 'order_id'), via('get_buyer', 'id')];
    const kin = ['late_shipments', '!cancel_shipment(id)', 'list_suppliers'];
    const treatments = kin.map((text) => verdictOn([...catalog, text], rows).treatment);
    expect(treatments).toEqual(['via', 'denied', 'unrelated']);
  });

  it.each([
    [{ operation: 'erp.get_ordre' }, 'is not a read'],
    [{ operation: 'erp.list_orders' }, 'which argument'],
    [{ field: 'parent' }, 'has no argument or field parent'],
  ])('with %j is denied, and says why', (settings, problem) => {
    const rule = via('list_lines', 'order_id');
    const rows = [RULE, { ...rule, via: { ...rule.via, ...settings } }];
    const verdict = verdictOn([...CATALOGS['with schemas'], 'list_lines -> order_id sku'], rows);
    expect(verdict).toMatchObject({
      treatment: 'denied',
      reason: expect.stringContaining(problem),
    });
  });
});
