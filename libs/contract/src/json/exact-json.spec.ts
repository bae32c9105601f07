import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { parseJson, withPlainNumbers } from './exact-json.js';

it('gives every number back as it was written', () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.0{0,8}\d{1,20})?([eE][-+]?\d{1,3})?$/);
  fc.assert(
    fc.property(number, (text) => {
      const json = `{"a":[${text}]}`;
      expect(JSON.stringify(parseJson(json))).toBe(json);
    }),
    { seed: 1, numRuns: 5000, examples: [['-0'], ['9007199254740993'], ['1.0'], ['0.0000001']] },
  );
});

it('leaves ordinary numbers as numbers, and can make them all so', () => {
  expect(parseJson('[1, 2.5, "1.50"]')).toEqual([1, 2.5, '1.50']);
  expect(withPlainNumbers(parseJson('[1.50]'))).toEqual([1.5]);
});

it('refuses very deep nesting', () => {
  expect(() => parseJson('['.repeat(50_000) + ']'.repeat(50_000))).toThrow('nested over 100 deep');
});
