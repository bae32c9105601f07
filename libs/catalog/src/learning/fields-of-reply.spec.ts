import type { Json } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { expect, it } from '@jest/globals';
import { fieldsOf as columnsIn } from './fields-of-reply.js';

const READ = {
  parameters: [{ name: 'purchase_order' }],
  returns: { fields: [] as unknown },
} as Operation;
const ROWS = [{ net: '1.50' }, { net: '2.50' }];

const fieldsOf = (reply: Json) =>
  columnsIn(reply, READ).flatMap(({ path }) => path.join('.') || []);

it.each<[Json, string[]]>([
  [{ id: 1, city: 'Ulm' }, ['id', 'city']],
  [{ PurchaseOrder: '45', NetAmount: '1.50' }, ['PurchaseOrder', 'NetAmount']],
  [{ orders: ROWS }, ['orders', 'orders.net']],
  [{ d: { results: ROWS } }, ['d', 'd.results', 'd.results.net']],
  [{ open: true, total: 5 }, ['open', 'total']],
  [
    [
      { 'Net amount': 1, site: { street: 'A', city: 'B' }, lines: [{ sku: 'X', qty: 1 }] },
      { 'Net amount': 2, site: { street: 'C', city: 'D' }, lines: [{ sku: 'Y', qty: 2 }] },
    ],
    ['Net amount', 'site', 'lines', 'site.street', 'site.city', 'lines.sku', 'lines.qty'],
  ],
  [
    [
      { qty: 1, price: 2.5 },
      { qty: 2, price: 3.5 },
    ],
    ['qty', 'price'],
  ],
])('finds the fields of %j', (reply, fields) => {
  expect(fieldsOf(reply)).toEqual(fields);
});

it.each<[Json, string[]]>([
  [{ Acme: 100, Globex: 250 }, []],
  [{ north: { total: 1 }, south: { total: 2 } }, []],
  [{ Acme: { total: 1 }, count: 1 }, ['count']],
  [{ Acme: ROWS }, []],
  [{ id: 7, Acme: 100, Globex: 250 }, ['id']],
  [{ id: 1, salary: { eva_lang: 90_000, bo_lind: 'n/a' } }, ['id', 'salary']],
  [[1, 2].map((id) => ({ id, absent: { Eva: 'sick', 'Bo Lind': 'leave' } })), ['id', 'absent']],
  [{ id: 1, DE89370400440532013000: 5, 'eva@example.com': 1, 'Eva Lang': 2 }, ['id']],
  [{ id: 1, owed: { Acme: 100 } }, ['id', 'owed']],
  [[{ Acme: 1 }, { Globex: 2 }, { Initech: 3 }], []],
  [
    [
      { id: 1, owed: { Acme: 1, Globex: 2 }, '2026-01': 4 },
      { id: 2, owed: { Acme: 3, Globex: 4 }, '2026-01': 4 },
    ],
    ['id', 'owed'],
  ],
])('takes no key of %j for a field that may be a value', (reply, fields) => {
  expect(fieldsOf(reply)).toEqual(fields);
});
