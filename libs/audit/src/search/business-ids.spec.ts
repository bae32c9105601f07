import { parseJson } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { businessIdsIn } from './business-ids.js';

it.each([
  ['{"arguments": {"order": 4711, "body": {"to": ["ALFKI"]}, "rush": true}}', ['4711', 'alfki']],
  ['{"arguments": {"id": 9007199254740993}}', ['9007199254740993']],
  ['{"result": {"EBELN": 17, "qty": 5, "VendorID": 8, "part_no": 9, "paid": 3}}', ['17', '8', '9']],
  [
    '{"rows": [{"a": null, "订单号": 12, "lineIds": [1, 2], "x": "PO-4711"}]}',
    ['12', '1', '2', 'po-4711'],
  ],
  ['{"result": {"a": null, "on": "2026-03-09", "sum": "12.50", "note": "box of 12"}}', []],
  [
    '{"arguments": {"a": " ＰＯ１ ", "b": "po1", "c": "\\u0000\\ud800", "d": ""}}',
    ['po1', '\ufffd'],
  ],
  [`{"arguments": {"text": "${'x'.repeat(101)}"}, "error": {"code": "denied"}}`, []],
  ['{"result": 4711}', ['4711']],
  ['null', []],
])('finds in %s the ids %j', (payload, ids) => {
  expect(businessIdsIn(parseJson(payload))).toEqual(ids);
});
