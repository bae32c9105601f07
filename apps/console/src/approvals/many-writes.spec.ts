import { type Json, type JsonObject, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { compareChange } from './compare-change.js';
import { inOrder } from './orders.js';
import { findOutliers } from './outliers.js';
import { totalsOf } from './totals.js';
import { columnsOf } from './written-values.js';

type Edit = [before: JsonObject | undefined, sets: JsonObject, operation?: string];

function writesOf(edits: Edit[]) {
  return edits.map(([before, sets, operation = 'erp.update'], id) => {
    const change = {
      callId: '',
      operation,
      status: 'pending' as const,
      arguments: { id, ...sets },
    };
    return compareChange({ ...change, before, after: before && { ...before, ...sets } }, id);
  });
}

const price = (n: number) => 5 + ((n * 7919) % 2000);
const day = (n: number) => new Date(Date.UTC(2030, 0, n)).toJSON().slice(0, 10);
const cents = (amount: number) => Math.round(amount * 100) / 100;
const priced = (n: number, to: Json): Edit => [{ price: price(n) }, { price: to }];

describe('outliers', () => {
  it.each<[string, (n: number) => Edit, Edit, string]>([
    ['a factor', (n) => priced(n, cents(price(n) * 1.035)), priced(3, price(3) * 1.35), 'change'],
    ['a step', (n) => priced(n, price(n) + 10), priced(3, price(3) - 10), 'change'],
    [
      'a delay',
      (n) => [{ due: day(n) }, { due: day(n + 7) }],
      [{ due: day(1) }, { due: day(70) }],
      'change',
    ],
    ['one price', (n) => priced(n, 0.5), priced(3, 5), 'value'],
    [
      'payments',
      (n) => [undefined, { amount: price(n) }],
      [undefined, { amount: 90_000 }],
      'value',
    ],
    ['signs', (n) => [undefined, { amount: price(n) }], [undefined, { amount: -7 }], 'value'],
    ['figures', (n) => priced(n, price(n) + 1), priced(3, null), 'value'],
    ['words', (n) => [{}, { state: n % 2 ? 'open' : 'held' }], [{}, { state: 'void' }], 'value'],
    ['fields', (n) => [{}, { note: `No. ${n}` }], [{}, { note: 'No.', iban: 'DE1' }], 'field'],
    ['operations', () => [{}, { done: true }], [{}, { done: true }, 'erp.pay'], 'operation'],
  ])('among %s are the odd write and no other', (_name, usual, odd, kind) => {
    const edits = Array.from({ length: 300 }, (_, n) => usual(n));
    expect(findOutliers(writesOf(edits)).size).toBe(0);
    const found = [...findOutliers(writesOf(edits.with(122, odd)))];
    expect(found).toMatchObject([[{ number: 123 }, [{ kind }]]]);
  });
});

it('adds up exactly, by currency, and leaves ids alone', () => {
  const writes = writesOf([
    [
      { amount: 0.1, currency: 'EUR' },
      { amount: parseJson('9007199254740993.10'), supplier_id: 4 },
    ],
    [{ amount: 0.2, currency: 'EUR' }, { amount: '-0.05' }],
    [{ amount: 1e21, currency: 'CNY' }, { amount: 1 }],
  ]);
  expect(totalsOf(writes)).toMatchObject([
    {
      currency: 'EUR',
      before: '0.3',
      after: '9007199254740993.05',
      difference: '9007199254740992.75',
    },
    { currency: 'CNY', after: '1', difference: '-999999999999999999999' },
  ]);
});

it.each([
  ['highest', [3, 1, 4, 2]],
  ['lowest', [4, 1, 3, 2]],
  ['mostChanged', [4, 3, 1, 2]],
] as const)('sorts %s first, and writes without the field last', (way, numbers) => {
  const writes = writesOf([
    [{ n: 8 }, { n: 9 }],
    [{}, { m: 1 }],
    [{ n: 8 }, { n: 10 }],
    [{ n: 8 }, { n: -20 }],
  ]);
  const sorted = inOrder(writes, columnsOf(writes), { name: 'n', way });
  expect(sorted.map(({ number }) => number)).toEqual(numbers);
});
