import type { Operation } from '@bx/plugin';
import { expect, it } from '@jest/globals';
import { predictResult } from './predicted-result.js';

const MADE_UP = expect.stringMatching(/^9\d{8}$/);

function returning(returns: Partial<Operation['returns']>): Operation {
  const shape = { list: false, fields: [], ...returns };
  return { name: 'erp.create', summary: '', effect: 'write', parameters: [], returns: shape };
}

it('makes up the key inside an envelope, and leaves other unknown fields blank', () => {
  const fields = [
    { name: 'PurchaseOrder', type: 'str' },
    { name: 'Supplier', type: 'str' },
    { name: 'Total', type: 'Decimal' },
  ];
  const operation = returning({
    fields: [{ name: 'd', type: 'dict', fields }],
    keys: ['PurchaseOrder'],
  });
  expect(predictResult(operation, { Supplier: 'Acme' })).toEqual({
    value: { d: { PurchaseOrder: MADE_UP, Supplier: 'Acme', Total: 0 } },
    madeUp: [{ text: MADE_UP, path: ['d', 'PurchaseOrder'] }],
  });
});

it.each([
  ['a schema', returning({ type: 'int' }), undefined],
  ['an earlier result', returning({}), 17],
])('makes up a result that is only an id, going by %s', (_source, operation, sample) => {
  const { value, madeUp } = predictResult(operation, { name: 'Bolt' }, sample);
  expect([String(value), madeUp]).toEqual([MADE_UP, [{ text: String(value), path: [] }]]);
});

it.each([
  [returning({ type: 'None' }), undefined, null],
  [returning({}), 'OK', 'OK'],
  [returning({}), true, true],
])('makes up nothing where no id comes back (%#)', (operation, sample, value) => {
  expect(predictResult(operation, { name: 'Bolt' }, sample)).toEqual({ value, madeUp: [] });
});
