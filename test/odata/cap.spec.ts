import type { Cell } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { type Cap, describeCap, startCap } from '../support/cap.js';
import { denied, expectOutcomes } from '../support/outcomes.js';
import { sapGateway } from '../support/sap-gateway.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let cap: Cap;
let gateway: Awaited<ReturnType<typeof sapGateway>>;
let stack: Stack;

const VERSIONS = ['v4', 'v2'];
const invalid = (text: string) => expect.stringMatching(`^invalid_arguments: .*${text}`);
const one = (query: string) => cap.sql(query)[0]!;
const orderAt = (id: number) =>
  one(`SELECT status, amount, note FROM Purchasing_Orders WHERE ID = ${id}`);
const writes = () => gateway.passed.filter(({ method }) => method !== 'GET');

async function valueOf(subject: string, code: string) {
  const { value, error } = await (await stack.session(subject, 'helper')).exec(code);
  expect(error).toBeUndefined();
  return value;
}

async function approve(cell: Cell) {
  expect(cell).toMatchObject({ approvalId: expect.any(String) });
  await stack.as('bo').decide(cell.approvalId!, { approve: true });
  return moveOn(stack.as('bo'), cell);
}

describeCap("SAP's CAP server behind a gateway", () => {
  beforeAll(async () => {
    cap = await startCap({ orders: 1200 });
    gateway = await sapGateway(cap.url);
    const all = { read: ['*'], writeUnattended: ['*'] };
    const inEurope = VERSIONS.map((v) => ({
      operations: [`${v}.list_orders`],
      where: 'region == "EU"',
      creates: [`${v}.create_orders`],
    }));
    const byOrder = VERSIONS.map((v) => ({
      operations: [`${v}.list_order_items`],
      via: { field: 'order_ID', operation: `${v}.get_orders` },
    }));
    const roles = {
      clerk: { read: ['*'], write: ['*'] },
      trusted: all,
      masked: { ...all, mask: { amount: 'redact', iban: 'token' } },
      regional: { ...all, rows: inEurope },
      itemised: { ...all, rows: [...inEurope, ...byOrder] },
      narrow: { read: VERSIONS.map((v) => `${v}.list_orders`) },
    };
    const connectorFor = (v: string) => ({
      odata: `${gateway.url}/odata/${v}/purchasing`,
      auth: gateway.auth,
    });
    stack = await Stack.start({
      tenants: {
        acme: {
          keys: keysFor({
            bo: ['admin'],
            max: ['admin', 'masked'],
            ...Object.fromEntries(Object.keys(roles).map((role) => [role, [role]])),
          }),
          connectors: Object.fromEntries(VERSIONS.map((v) => [v, connectorFor(v)])),
          roles,
          agents: { helper: {} },
        },
      },
    });
  });

  describe.each(VERSIONS)('OData %s', (v) => {
    /** Each version changes orders of its own. Odd ones are European. */
    const mine = (n: number) => (v === 'v4' ? 100 : 200) + n;

    it('answers a question that joins two entities as its database does', async () => {
      const spend = cap.sql(`
        SELECT s.name, printf('%.2f', sum(o.amount)) AS total
        FROM Purchasing_Orders o JOIN Purchasing_Suppliers s ON s.ID = o.supplier_ID
        WHERE o.orderedOn >= '2026-01-15' GROUP BY s.name`);
      const expected = Object.fromEntries(spend.map(({ name, total }) => [name, total]));
      const { most } = one(`SELECT printf('%.2f', max(amount)) AS most FROM Purchasing_Orders`);
      const answers = await valueOf(
        'clerk',
        `
since = "orderedOn ge 2026-01-15"
df = bx.${v}.list_orders.frame(filter=since, select="amount,supplier/name")
in_code = df.groupby(df.supplier.str["name"]).amount.sum()
groups = bx.${v}.list_orders(filter=since, apply="groupby((supplier/name),aggregate(amount with sum as total))")
[{name: f"{total:.2f}" for name, total in in_code.items()},
 {row["supplier"]["name"]: f"{row['total']:.2f}" for row in groups},
 f"{bx.${v}.list_orders.frame().amount.max():.2f}",
 list(bx.${v}.list_orders.frame(filter="ID lt 0", apply="groupby((region),aggregate($count as n))")),
 list(bx.${v}.list_orders.frame(filter="ID lt 0", select="amount,supplier/name"))]`,
      );
      const selected = ['amount', 'ID', 'supplier'];
      expect(answers).toEqual([expected, expected, most, ['region', 'n'], selected]);
    });

    it('reads and writes from JavaScript', async () => {
      const code = `
const order = await bx.${v}.get_orders({ ID: 1, expand: 'supplier,items' })
const rows = await bx.${v}.list_orders({ filter: 'orderedOn ge 2026-01-15', select: ['ID', 'amount'] })
await bx.${v}.update_orders({ ID: ${mine(41)}, amount: 12.34, note: "it's" })
;[order.amount, String(order.barcode), order.dueAt, order.supplier.name, order.items.length,
  rows.length, Math.max(...rows.map((row) => row.amount))]`;
      const session = await stack.session('trusted', 'helper');
      const { n, most } = one(
        `SELECT count(*) AS n, max(amount) AS most FROM Purchasing_Orders WHERE orderedOn >= '2026-01-15'`,
      );
      const { value, error } = await stack
        .as('trusted')
        .execute(session.id, code, { language: 'javascript' });
      expect(error).toBeUndefined();
      const first = [7919.03, '9007199254740993', '2026-11-30T08:15:00Z', "O'Brien & Sons", 2];
      expect(value).toEqual([...first, n, most]);
      expect(orderAt(mine(41))).toMatchObject({ amount: 12.34, note: "it's" });
    });

    it('reads exact numbers and ISO dates, by keys, relations and functions', async () => {
      const { spend } = one(
        `SELECT printf('%.2f', sum(amount)) AS spend FROM Purchasing_Orders WHERE supplier_ID = 'S1'`,
      );
      const { late } = one(
        `SELECT count(*) AS late FROM Purchasing_Orders WHERE orderedOn >= '2026-10-20'`,
      );
      await expectOutcomes(stack, 'clerk', v, {
        'get_orders(ID=1).__repr__()': expect.stringMatching(
          /Decimal\('7919.03'\), 'barcode': 9007199254740993, 'orderedOn': '2026-01-02', 'dueAt': '2026-11-30T08:15:00Z', 'cutOff': '17:30:00'/,
        ),
        'get_order_items(order_ID=1, position=20)["material"]': 'M-0',
        'get_suppliers(ID="S2", expand="orders($select=amount;$expand=items)")["orders"][0]["items"][0]["price"].__repr__()':
          "Decimal('1.25')",
        'list_orders_items(ID=1, select=["quantity"], orderby="position desc")': [20, 10].map(
          (position) => ({ order_ID: 1, position, quantity: 2 }),
        ),
        'get_orders_supplier(ID=1)["name"]': "O'Brien & Sons",
        'list_order_items().__len__()': one('SELECT count(*) AS n FROM Purchasing_OrderItems').n,
        'list_orders(orderby="ID", top=3).__len__()': 3,
        [`count_suppliers(filter="contains(name,'''Brien & S') and not (country eq 'DE')")`]: 1,
        'count_orders(filter="barcode eq 9007199254740993 and amount gt 7919.02 and dueAt lt 2027-01-01")': 1,
        'count_suppliers(filter="orders/any(o: o/ID eq 1 and year(o/orderedOn) eq 2026)")': 1,
        'list_suppliers(search="Corvo", select="ID")': [{ ID: 'S3' }],
        'orders_item_count(ID=1)': 2,
        'spend_with(supplier="S1").__repr__()': `Decimal('${spend}')`,
        'orders_since(day="2026-10-20").__len__()': late,
        'list_orders(filter="amout gt 5")': invalid('Did you mean.*amount'),
        'get_orders(ID="1)/supplier")': invalid('whole number'),
      });
    });

    it('previews a write, and sends it once when it is approved', async () => {
      const { exec } = await stack.session('clerk', 'helper');
      const waiting = await exec(`
from decimal import Decimal
order = bx.${v}.get_orders(ID=${mine(1)})
bx.${v}.update_orders(**order | {"amount": Decimal("1234567890123.45"), "orderedOn": "2026-05-06"})["orderedOn"]`);
      const { changes } = await stack.as('bo').getApproval(waiting.approvalId!);
      expect(changes).toMatchObject([
        {
          before: { amount: orderAt(mine(1)).amount },
          after: { amount: 1234567890123.45, status: 'open' },
        },
      ]);

      const sent = writes().length;
      expect(await approve(waiting)).toMatchObject({ value: '2026-05-06' });
      expect(orderAt(mine(1)).amount).toBe(1234567890123.45);
      expect(writes().slice(sent)).toMatchObject([
        { headers: { 'if-match': 'W/"2026-01-01T00:00:00.000Z"' } },
      ]);
    });

    it('refuses a write whose record changed while it waited', async () => {
      const { exec } = await stack.session('clerk', 'helper');
      const waiting = await exec(`bx.${v}.orders_approve(ID=${mine(2)}, note="fine")`);
      cap.sql(`UPDATE Purchasing_Orders SET status = 'cancelled' WHERE ID = ${mine(2)}`);
      expect((await approve(waiting)).error?.code).toBe('stale');
      expect(orderAt(mine(2))).toMatchObject({ status: 'cancelled', note: null });
    });

    it.each([
      [
        'its list',
        (id: number) => `list_order_items(filter="order_ID ge ${id} and order_ID le ${id + 1}")`,
        3,
      ],
      ['an expansion', (id: number) => `get_orders(ID=${id}, expand="items")`, 13],
      ['a relation', (id: number) => `list_orders_items(ID=${id})`, 15],
    ])('refuses a write to an item that changed since it was seen in %s', async (_how, read, n) => {
      const { exec } = await stack.session('trusted', 'helper');
      await exec(`bx.${v}.${read(mine(n))}`);
      cap.sql(
        `UPDATE Purchasing_OrderItems SET quantity = 77 WHERE order_ID = ${mine(n)} AND position = 10`,
      );
      const update = (id: number, position: number) =>
        exec(`bx.${v}.update_order_items(order_ID=${id}, position=${position}, quantity=5)`);
      expect((await update(mine(n), 10)).error?.code).toBe('stale');
      expect([(await update(mine(n), 20)).error, (await update(mine(n + 1), 10)).error]).toEqual([
        undefined,
        undefined,
      ]);
    });

    it('inserts deeply, calls actions and deletes, and outlives its CSRF token', async () => {
      const id = mine(5000);
      await valueOf(
        'trusted',
        `bx.${v}.create_orders(ID=${id}, region="EU", barcode=9007199254740995, dueAt="2026-03-01T10:00:00+02:00", cutOff="09:30", items=[{"position": 1, "price": 0.1}, {"position": 2}])`,
      );
      expect(
        cap.sql(
          `SELECT barcode || '' AS barcode, dueAt, cutOff, price FROM Purchasing_Orders JOIN Purchasing_OrderItems ON order_ID = ID WHERE ID = ${id}`,
        ),
      ).toMatchObject([
        {
          barcode: '9007199254740995',
          dueAt: expect.stringMatching(/^2026-03-01T08:00:00/),
          cutOff: '09:30:00',
          price: 0.1,
        },
        { price: null },
      ]);

      gateway.endSessions();
      const [asked, sent] = [gateway.requests.length, writes().length];
      await valueOf('trusted', `bx.${v}.announce(text="${v}: it's 50% & more")`);
      const posts = gateway.requests.slice(asked).filter(({ method }) => method === 'POST');
      expect([posts.length, writes().length - sent]).toEqual([2, 1]);
      expect(cap.sql(`SELECT text FROM Purchasing_Notices WHERE text LIKE '${v}%'`)).toEqual([
        { text: `${v}: it's 50% & more` },
      ]);

      await expectOutcomes(stack, 'trusted', v, {
        [`create_orders_items(ID=${id}, position=3)["order_ID"]`]: id,
        [`orders_approve(ID=${id}, note="a/b")["status"]`]: 'approved',
        [`delete_orders(ID=${id})`]: null,
        [`update_orders(ID=${id}, note="back")`]: expect.stringMatching(/^(stale|upstream_error)/),
      });
      expect(cap.sql(`SELECT ID FROM Purchasing_Orders WHERE ID = ${id}`)).toEqual([]);
    });

    it('has a loop approved once, and undone', async () => {
      const [id, other] = [mine(6000), mine(6001)];
      await valueOf(
        'trusted',
        `bx.${v}.create_orders(ID=${other}, region="EU", amount=7.25, note="kept")`,
      );
      const stored = () =>
        cap.sql('SELECT ID, region, status, amount, note, dueAt FROM Purchasing_Orders');
      const began = stored();

      const waiting = await (
        await stack.session('clerk', 'helper')
      ).exec(`
for n in (${mine(41)}, ${mine(42)}):
    bx.${v}.update_orders(ID=n, amount=bx.${v}.get_orders(ID=n)["amount"] + 1, note="raised")
made = bx.${v}.create_orders(ID=${id}, region="EU")
bx.${v}.delete_orders(ID=${other})`);
      const { changes } = await stack.as('bo').getApproval(waiting.approvalId!);
      expect(changes.map(({ irreversible }) => irreversible)).toEqual(Array(4).fill(undefined));
      const cell = await approve(waiting);
      expect([cell.status, orderAt(mine(42)).note]).toEqual(['succeeded', 'raised']);

      const { value, error } = await approve(await stack.as('clerk').undoCell(cell.id));
      expect([value, error]).toEqual([{ undone: 4, leftAlone: [] }, undefined]);
      expect(stored()).toEqual(began);
    });

    it('keeps a masked field masked by every route', async () => {
      const masked = denied('masked field');
      await expectOutcomes(stack, 'masked', v, {
        'get_suppliers(ID="S1", expand="orders($select=ID,amount)")["orders"][0]["amount"]': '***',
        'orders_since(day="2026-10-20")[0]["amount"]': '***',
        [`list_suppliers(select="ID", filter=f"iban eq '{bx.${v}.get_orders_supplier(ID=1)['iban']}'")`]:
          [{ ID: 'S2' }],
        [`count_orders(filter="contains(note,'amount gt 5') and supplier/name ne 'iban'")`]: 0,
        'list_orders(filter="ID le 4", apply="groupby((region),aggregate($count as n))")': [
          { region: 'EU', n: 2 },
          { region: 'US', n: 2 },
        ],
        'count_orders(filter="5000 lt amount")': masked,
        'list_order_items(orderby="order/amount desc")': masked,
        'list_suppliers(filter="orders/any(o: o/amount gt 5000)")': masked,
        'list_suppliers(expand="orders($expand=items($filter=order/amount gt 5))")': masked,
        [`list_orders(filter="startswith(supplier/iban,'DE8')")`]: masked,
        'list_orders(apply="aggregate(amount with max as x)")': masked,
        'list_orders(apply="compute(amount mul 1 as x)")': masked,
        'list_orders(apply="groupby((supplier),aggregate($count as n))")': masked,
        'list_suppliers(search="DE8937")': masked,
        'spend_with(supplier="S1")': denied('unmaskable'),
        'list_orders(filter="%61mount gt 5")': invalid('cannot be read'),
        [`list_orders(filter="note eq 'a%27 or amount gt 5 or note eq %27'")`]: invalid('%27'),
      });
    });

    it('keeps the rows of another region away by every route', async () => {
      const regionsIn = (rows: string) =>
        `list_orders and sorted({row["region"] for row in bx.${v}.${rows}})`;
      const outside = denied('row scope');
      await expectOutcomes(stack, 'regional', v, {
        'list_orders(filter="ID le 4", select="status", expand="items($select=quantity)")': [
          1, 3,
        ].map((ID) =>
          expect.objectContaining({ ID, items: [expect.anything(), expect.anything()] }),
        ),
        [regionsIn('list_suppliers_orders(ID="S1")')]: ['EU'],
        [regionsIn('orders_since(day="2026-10-01")')]: ['EU'],
        [regionsIn('get_suppliers(ID="S1", expand="orders($select=status)")["orders"]')]: ['EU'],
        [regionsIn('get_orders(ID=1, expand="supplier/orders")["supplier"]["orders"]')]: ['EU'],
        [`list_orders(filter="ID le 4 and supplier/country eq 'IE'", select="ID")`]: [
          expect.objectContaining({ ID: 1 }),
        ],
        'count_suppliers()': 3,
        'get_orders(ID=2)': outside,
        'count_orders()': denied('figures'),
        'list_orders(apply="groupby((region),aggregate(amount with sum as x))")': outside,
        'list_orders(orderby="ID desc", top=1)': [expect.objectContaining({ region: 'EU' })],
        'list_suppliers(filter="orders/any(o: o/amount gt 89000)")': outside,
        'list_suppliers(expand="orders($count=true)")': outside,
        'list_orders(filter="supplier/orders/$count gt 5")': outside,
        'list_order_items()': denied('via'),
        'list_orders_items(ID=2)': denied('via'),
        'get_orders_supplier(ID=2)': denied('via'),
        'orders_item_count(ID=2)': denied('via'),
        'spend_with(supplier="S1")': denied('cannot tell'),
        'orders_approve(ID=2)': outside,
        [`update_orders(ID=${mine(7)}, region="US")`]: outside,
        [`create_orders(ID=${mine(6000)}, region="US")`]: outside,
        [`create_orders(ID=${mine(6000)}, region="EU", items=[{"position": 1}])["ID"]`]: mine(6000),
        [`orders_approve(ID=${mine(7)})["status"]`]: 'approved',
      });
      await expectOutcomes(stack, 'itemised', v, {
        'list_order_items(filter="order_ID le 4 and position eq 10", select="quantity")': [
          1, 3,
        ].map((order_ID) => expect.objectContaining({ order_ID })),
        'list_orders_items(ID=1).__len__()': 2,
        'list_orders_items(ID=2)': outside,
        'update_order_items(order_ID=2, position=10, quantity=1)': outside,
      });
      await expectOutcomes(stack, 'narrow', v, {
        'list_orders(expand="supplier")': denied(`${v}.list_suppliers`),
        [`list_orders(filter="supplier/country eq 'DE'")`]: denied('may not read'),
      });
    });
  });

  it('withholds a sum of a masked field from an approver', async () => {
    const { exec } = await stack.session('clerk', 'helper');
    const waiting = await exec(`
print(bx.v4.list_orders(filter="ID eq 1", apply="aggregate(amount with sum as x)"))
bx.v4.announce(text="Done")`);
    const cell = await approve(waiting);
    const seen = JSON.stringify(await stack.as('max').getCell(cell.id));
    expect([cell.stdout.includes('7919.03'), seen.includes('7919.03')]).toEqual([true, false]);
  });

  it('previews the items that a deep update replaces, and filters within an expansion', async () => {
    const { exec } = await stack.session('clerk', 'helper');
    const waiting = await exec(`
bx.v4.update_orders(ID=301, items=[{"position": 10, "quantity": 9}])
bx.v4.get_suppliers(ID="S2", expand="orders($filter=ID eq 301;$expand=items;$count=true)")`);
    const { changes } = await stack.as('bo').getApproval(waiting.approvalId!);
    expect(changes).toMatchObject([
      {
        before: { items: [{ position: 10 }, { position: 20 }] },
        after: { items: [{ quantity: 9 }] },
      },
    ]);
    expect((await approve(waiting)).value).toMatchObject({
      'orders@odata.count': 1,
      orders: [{ items: [{ quantity: 9 }] }],
    });
  });
});
