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

it('tells numbers from text that looks like them, however it is escaped', () => {
  const part = fc.constantFrom('\\', '"', ':1.50,', '[1e5]', '螺');
  fc.assert(
    fc.property(fc.string({ unit: part }), (text) => {
      const quoted = JSON.stringify(text);
      const json = `{"7":${quoted},"__proto__":[1.50,${quoted},"1.50",{"b":-0,"c":2}],"d":1E0}`;
      expect(JSON.stringify(parseJson(json))).toBe(json);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(JSON.stringify(parseJson(' { "a": 1.0, "1": 2.0, "a": 3 } '))).toBe('{"1":2.0,"a":3}');
  expect(JSON.stringify(parseJson(' 1.0 '))).toBe('1.0');
});

it('leaves ordinary numbers as numbers, and can make them all so', () => {
  expect(parseJson('[1, 2.5, "1.50"]')).toEqual([1, 2.5, '1.50']);
  expect(withPlainNumbers(parseJson('[1.50]'))).toEqual([1.5]);
});

it('refuses very deep nesting', () => {
  expect(() => parseJson('['.repeat(50_000) + ']'.repeat(50_000))).toThrow('nested over 100 deep');
});
