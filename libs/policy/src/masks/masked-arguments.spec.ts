import type { JsonObject } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { MaskRules } from './mask-rules.js';
import { checkMaskedArguments } from './masked-arguments.js';

const rules = new MaskRules([
  {
    mask: { rate: 'token', amount: 'redact', max_pay: 'redact', 金额: 'redact' },
    maskExcept: ['amount_unit'],
  },
]);
const check = (effect: 'read' | 'write', args: JsonObject) => () =>
  checkMaskedArguments(rules, effect, args);
const PROBE = 'filters or sorts on a masked field';

const CONDITIONS: JsonObject[] = [
  { domain: [['amount', '>', 5000]] },
  { args: [['&', ['id', '=', 1], ['line_ids.netAmount', '<=', 5]]] },
  { args: [[['lines', 'any', [['amount', '>', 5]]]]] },
  { filters: [['Sales Order', 'amount', 'between', [1, 5]]] },
  { filters: '[["amount", ">", 5000]]' },
  { payload: JSON.stringify({ inner: JSON.stringify([['amount', '=', 5]]) }) },
  { domain: "[('amount', '>', 5000)]" },
  { selector: { $or: [{ amount: { $gt: 5 } }] } },
  { spec: { amount: { $lt: 5 } } },
  { where: { amount: 5 } },
  { filter: { $expr: { $gt: ['$amount', 5] } } },
  { rules: [{ field: 'amount', op: 'gt', value: 5 }] },
  { rules: [{ propertyName: 'Net Amount', operator: 'GREATER_THAN', value: '5' }] },
  { patch: [{ op: 'test', path: '/amount', value: 5 }] },
  { criteria: 'amount_gross > 5' },
  { amount_gte: 5 },
  { $filter: '含税金额 gt 5' },
];

describe('a read', () => {
  it.each<JsonObject>([
    ...CONDITIONS,
    { Rate: 5 },
    { minRate: 5 },
    { max_pay_gt: 5 },
    { rategte: 5 },
    { margin_rate: 1 },
    { sort: '-rate' },
    { q: 'active=true^ORDERBYrate' },
    { order: [['amount', 'DESC']] },
    { params: [[], 0, 10, [['amount', null]]] },
    { params: [[], ['id'], 0, 10, 'amount desc'] },
    { params: [[], ['id'], 0, 10, 'amount'] },
    { kwargs: { groupby: ['region', 'amount'] } },
    { fields: ['region', 'amount:sum'] },
    { columns: [{ name: 'amount', as: 'x' }] },
    { include: { lines: { orderBy: 'amount' } } },
    { stages: [{ $project: { x: '$amount' } }] },
    { logic: { '>': [{ var: 'amount' }, 5] } },
    { test: ['>', 'amount', '5'] },
    { rule: { name: 'amount', operator: 'gt', limit: 5 } },
    { view: [{ key: 'amount', dir: 'desc' }] },
    { column: 'amount' },
    { or: '(amount.gt.5,id.eq.1)' },
    { f: 'amount,gt,5' },
    { sidx: 'amount' },
    { fetchXml: '<condition attribute="amount" operator="gt" value="5"/>' },
    { view: { field: 'amount', value: null, dir: 'desc' } },
    { options: [{ name: 'sort', value: 'amount' }] },
    { $filter: 'amount_unit eq 1 and amount gt 5' },
  ])('may not probe a masked field: %j', (args) => expect(check('read', args)).toThrow(PROBE));

  it.each<JsonObject>([
    { name: 'rate' },
    { rate: null },
    { RateChangeDate_lte: '2010-12-31' },
    { corporate: true, generated_after: '2024-01-01', search: 'Paramount' },
    { amount_unit: 'EUR', amount_unit__in: ['EUR'], $filter: "AmountUnit eq 'EUR'" },
    { domain: [['amount_unit', '=', 'EUR']], sort: '-amount_unit' },
    { domain: [['kind', '=', 'amount']], fields: ['id', 'amount'] },
    { filters: [{ field: 'kind', op: 'in', value: ['amount', 'rate'] }] },
    { args: ['db', 2, 'hr.rate.card', 'search_read', [[['id', '>', 5]], ['id', 'amount']]] },
    { projection: { amount: 1 }, include_amounts: true },
    { text: 'What amount is due in March?' },
  ])('may be %j', (args) => expect(check('read', args)).not.toThrow());
});

describe('a write', () => {
  it.each(CONDITIONS)('may not be conditional on a masked field: %j', (args) =>
    expect(check('write', args)).toThrow(PROBE),
  );

  it.each<JsonObject>([
    { where: { id: 1 }, amount: 5, min_amount: 1 },
    { filter: { id: 1 }, update: { $set: { amount: 5 } } },
    { patch: [{ op: 'replace', path: '/amount', value: 5 }] },
    { custom: [{ name: 'amount', value: 5 }], conditions: [{ type: 'PR00', amount: 5 }] },
    { query: 'Why is the amount so high?', note: 'Check that amount > 0' },
  ])('may assign one: %j', (args) => expect(check('write', args)).not.toThrow());

  it.each<JsonObject>([
    { body: { lines: [{ note: '***' }] } },
    { phone: '***0142' },
    { note: 'call [***0142] today' },
  ])('may not write a mask back: %j', (args) =>
    expect(check('write', args)).toThrow('holds a masked value'),
  );
});
