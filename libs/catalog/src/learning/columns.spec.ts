import type { Json } from '@bx/json';
import { expect, it } from '@jest/globals';
import { columnsOf } from './columns.js';

const fieldsOf = (reply: Json) => columnsOf(reply).flatMap(({ path }) => path.join('.') || []);

it.each<[Json, string[]]>([
  [{ id: 1, city: 'Ulm' }, ['id', 'city']],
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
  [{ Acme: { total: 1 }, count: 1 }, []],
  [{ id: 1, DE89370400440532013000: 5, 'eva@example.com': 1, 'Eva Braun': 2 }, ['id']],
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
