import { expect, it } from '@jest/globals';
import { hasLongNumbers } from './proxy-link.js';

it.each([
  ['[9007199254740993]', true],
  ['{"a":-0.12345678901234567891}', true],
  ['[1,9007199254740991,0.30000000000000004]', false],
  ['{"iban":"90071992547409931"}', false],
  ['{"price":12.5}', false],
])('tells whether a double would change a number in %s', (line, expected) => {
  expect(hasLongNumbers(line)).toBe(expected);
});
