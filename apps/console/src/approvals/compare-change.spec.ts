import { parseJson, type ReviewedChange } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { compareChange, countFields } from './compare-change.js';

function compare(change: Partial<ReviewedChange>) {
  return compareChange(
    { callId: '', operation: '', arguments: {}, status: 'pending', ...change },
    0,
  );
}

const changed = (change: Partial<ReviewedChange>) =>
  compare(change).fields.map(({ name, before, after }) => [name, before, after]);

describe('a write, field by field', () => {
  it('shows what changes, and keeps every other argument in sight', () => {
    const { fields, rest } = compare({
      arguments: { id: 7, price: 11, status: 'open', notify: true },
      before: { id: 7, price: 10, status: 'open' },
      after: { id: 7, price: 11, status: 'open' },
    });
    expect(fields).toEqual([{ name: 'price', before: 10, after: 11, isHidden: false }]);
    expect(Object.fromEntries(rest)).toEqual({ id: 7, status: 'open', notify: true });
  });

  it('finds a change deep in a list of records, and fields that come or go', () => {
    const before = { lines: [{ qty: 1 }, { qty: 2 }], tags: ['a'], note: 'x' };
    const after = { lines: [{ qty: 1 }, { qty: 3 }], tags: ['a', 'b'], owner: null };
    expect(changed({ before, after })).toEqual([
      ['lines.1.qty', 2, 3],
      ['tags', ['a'], ['a', 'b']],
      ['owner', undefined, null],
      ['note', 'x', undefined],
    ]);
  });

  it('tells apart numbers that are one double, and a number from its text', () => {
    const before = parseJson('{"ref": 9007199254740992, "qty": 5}');
    const after = parseJson('{"ref": 9007199254740993, "qty": "5"}');
    expect(JSON.stringify(changed({ before, after }))).toBe(
      '[["ref",9007199254740992,9007199254740993],["qty",5,"5"]]',
    );
  });

  it('does not let a dotted key cover up a nested field', () => {
    const before = { payee: { iban: 'A' } };
    const after = { payee: { iban: 'B' }, 'payee.iban': 'A' };
    expect(changed({ before, after })).toContainEqual(['payee.iban', 'A', 'B']);
  });

  it('lists a masked field as changed, though both sides read the same', () => {
    const masked = { amount: '***' };
    expect(compare({ before: masked, after: masked, hiddenFields: ['amount'] }).fields).toEqual([
      { name: 'amount', before: '***', after: '***', isHidden: true },
    ]);
  });

  it('shows all of a deleted record, and all arguments of a write with no record', () => {
    expect(compare({ before: { id: 7 }, after: null })).toMatchObject({
      kind: 'delete',
      fields: [{ name: 'id', before: 7, after: undefined }],
    });
    expect(compare({ arguments: { body: { ref: 'A' } } })).toMatchObject({
      kind: 'blind',
      rest: [['body.ref', 'A']],
      fields: [],
    });
  });

  it('counts the writes that change each field', () => {
    const before = { price: 1, payee: 'A' };
    const afters = [{ price: 2, payee: 'A' }, { price: 2, payee: 'B' }, null];
    expect(countFields(afters.map((after) => compare({ before, after })))).toEqual([
      ['price', 2],
      ['payee', 1],
    ]);
  });
});
