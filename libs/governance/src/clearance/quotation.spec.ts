import { expect, it } from '@jest/globals';
import { numbersIn, Quotation, valuesIn } from './quotation.js';

it.each([
  ['was 84,247.02', 84247.02],
  ['was 84.247,02', 84247.02],
  ['was 84 247,02', 84247.02],
  ['to DE89 3704 0044 0532 0130 00', 'DE89370400440532013000'],
  ['to de89370400440532013000', 'DE89 3704 0044 0532 0130 00'],
])('"%s" repeats %s', (text, value) => {
  expect(new Quotation([text]).repeatsOf(value)).not.toEqual([]);
  expect(new Quotation([text.replace(/4/g, '5')]).repeatsOf(value)).toEqual([]);
});

it('reads numbers in any notation, but not the digits of a code or a date', () => {
  expect([...numbersIn(['1,200 or 3.400,50', '金额5600元']).values()]).toEqual(
    expect.arrayContaining([1200, 3400.5, 5600]),
  );
  expect(numbersIn(['SKU-101', 'A200', '2027-01-15']).size).toBe(0);
});

it('tells data in code from names and counters', () => {
  expect([...valuesIn('pay(7, amount=1200, to="Eva", at=row1["day"])')]).toEqual(['1200', '"Eva"']);
});
