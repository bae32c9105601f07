import { parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { BusinessIds } from './business-ids.js';

const finder = () => new BusinessIds(new Set(['bestellung', 'fiscalyear']));
const inArguments = (json: string) => finder().inArguments(parseJson(json));
const inResult = (json: string, operation = 'erp.get') =>
  finder().inResult(parseJson(json), operation);
const each = (names: string) => names.trim().split(/\s+/);

describe('a field', () => {
  it.each(
    each(`id ID order_id orderId OrderID orderid ORDERID order_ids orderIDs id_order id__in order
      PurchaseOrder order_no FBillNo orderNumber number EBELN MATNR DocEntry Belegnummer sku 订单号
      StockCode price_list_id from_account_id line_id o_orderkey filter[id] Bestellung`),
  )('named %s holds an id', (name) => {
    const objects = [`{"first": null, "${name}": 4711}`, `{"${name}": "4711"}`];
    for (const json of objects)
      expect([inArguments(json), inResult(json)]).toEqual([['4711'], ['4711']]);
  });

  it.each(
    each(`qty quantity OrderQuantity amount limit $top page page_no pageNum pagenumber year FiscalYear
      unpaid on_order sort_order orders total_orders number_of_items line_no status_code zipcode
      postal_code phone_number Hausnummer min_id id__gt since_id Menge note value 数量 页码 电话号码`),
  )('named %s does not, even as the first', (name) => {
    for (const json of [`{"${name}": 4711}`, `{"${name}": "4711"}`])
      expect([inArguments(json), inResult(json)]).toEqual([[], []]);
  });
});

it.each([
  ['{"body": {"lines": [{"qty": 5, "part_no": 9}], "customer": "ALFKI"}}', ['9', 'alfki']],
  ['{"id": 9007199254740993, "order_id": 4711.0}', ['9007199254740993', '4711']],
  ['{"key": {"order": 4711, "year": 2026}, "orders": [1, 2]}', ['4711', '1', '2']],
  ['{"a": " ＰＯ１ ", "id": " ＰＯ１ ", "no": "\\u0000\\ud800", "key": ""}', ['po1', '\ufffd']],
  [`{"id": "${'x'.repeat(101)}", "text": "about 4711"}`, []],
  [
    `{"filter": "Order eq '4711' and Qty eq 5 and ID gt 6 or ID in (7,'A 8')"}`,
    ['4711', '7', 'a 8'],
  ],
  [`{"filter": "OrderID eq 4711L or Ref eq guid'ab-1' or ID ne 2"}`, ['4711', 'ab-1']],
  ['{"sql": "SELECT * FROM t WHERE t.id=4711 AND id <> 2 AND id NOT IN (3) LIMIT 4"}', ['4711']],
  [`{"path": "/Lines(Order='4711',Year=2026)/Part(5)?page=6"}`, ['4711', '5']],
  ['{"path": "/orders/4711/pages/2?limit=3&customer_id=4"}', ['4', '4711']],
  ['{"domain": [["id", "in", [4711]], ["id", ">", 2], ["amount", "=", 3]]}', ['4711']],
  ['{"filters": "[[\\"Order\\", \\"id\\", \\"=\\", 4711]]"}', ['4711']],
  ['{"id": {"$in": [4711], "$gt": 2}, "qty": {"eq": 3}}', ['4711']],
  ['{"where": [{"field": "id", "value": 4711}, {"field": "id", "op": ">", "value": 2}]}', ['4711']],
  ['{"args": [[4711], {"qty": 2}, 3]}', ['4711']],
])('finds in the arguments %s the ids %j', (json, ids) => {
  expect(inArguments(json)).toEqual(ids);
});

it.each([
  ['[{"x": "PO-47110", "y": "4500000017", "z": "0047"}]', ['po-47110', '4500000017', '0047']],
  ['{"on": "2026-03-09", "x": "12.50", "note": "order = 12", "total": "45000000"}', []],
  ['[["qty", "id"], [5, 4711]]', ['4711']],
  ['{"columns": ["qty", "id"], "rows": [[5, 4711]]}', ['4711']],
  ['{"CustomerRef": {"name": "Eva", "value": "4711"}, "price": {"value": 5}}', ['4711']],
  ['{"orders": {"4711": {"qty": 5}}}', ['4711']],
  [`{"__metadata": {"uri": "https://s4.example.com/A_Po('4711')"}}`, ['4711']],
])('finds in the result %s the ids %j', (json, ids) => {
  expect(inResult(json)).toEqual(ids);
});

it.each([
  ['erp.create_order', '4711', ['4711']],
  ['erp.list_orders', '[4711]', ['4711']],
  ['erp.get_order', '{"value": 4711, "in": 5, "part": {"value": 6}}', []],
  ['erp.count_orders', '4711', []],
  ['erp.get_open_orders', '4711', []],
  ['erp.add_stock', '4711', []],
])('judges a bare value by its operation (%s)', (operation, json, ids) => {
  expect(inResult(json, operation)).toEqual(ids);
});
