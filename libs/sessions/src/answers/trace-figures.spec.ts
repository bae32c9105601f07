import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { traceFigures } from './trace-figures.js';

const trace = (answer: string, output: string) =>
  traceFigures(answer, [{ source: 'cell', cellId: 'c', text: output }]);
const verdicts = (answer: string, output: string) =>
  trace(answer, output).map(({ text, source }) => [text, source]);

describe('a figure', () => {
  it.each([
    ['The total is $1,234.57.', '1234.5678', '1,234.57'],
    ['It is 12,35,000 rupees', '1235000', '12,35,000'],
    ['Summe: 1.234,57 €', '1234.5678', '1.234,57'],
    ['Es sind 1.234 Aufträge', '1234', '1.234'],
    ['Total : 1 234 567,9', '1234567.89', '1 234 567,9'],
    ["CHF 1'234.50", "Decimal('1234.5')", "1'234.50"],
    ['A margin of 12.3%', '0.12345', '12.3%'],
    ['A margin of 12 percent', 'margin 12.345', '12 percent'],
    ['A share of 0.125', '12.5%', '0.125'],
    ['Up 25 bps', '0.0025', '25 bps'],
    ['Revenue was **$1.2M**', '1.234567e+06', '1.2M'],
    ['3.5 billion', '3,456,000,000', '3.5 billion'],
    ['共123.5万元', '1234567', '123.5万'],
    ['合计１２３件', '123', '１２３'],
    ['About 100 orders', '103', '100'],
    ['12,000 orders', '12345', '12,000'],
    ['100,200 orders', '100249', '100,200'],
    ['It fell by 5.2', 'np.float64(-5.24)', '5.2'],
    ['A result of −$5', '-5', '−$5'],
    ['2.68', '2.675', '2.68'],
    ['2.67', '2.675', '2.67'],
    ['p = .05', '0.0496', '.05'],
    ['USD1200 in all', '1200', '1200'],
    ['It weighs 12kg', '12', '12'],
    ['Order 1042', 'PO-1042', '1042'],
    ['It has 250', '7,250,open', '250'],
    ['In 2024', '2024-03-09', '2024'],
    ['Id 9007199254740993', '9007199254740993', '9007199254740993'],
  ])('in %j is traced to %j', (answer, output, text) => {
    expect(verdicts(answer, output)).toEqual([[text, 'cell']]);
  });

  it.each([
    ['12.3', '12.36'],
    ['120 orders', '123'],
    ['About 100', '140'],
    ['2020', '2024'],
    ['1,234', '1.2341'],
    ['1,234', '1 and 234'],
    ['234', '1234'],
    ['45%', '0.54'],
    ['-5', '5'],
    ['9 orders', '2026-03-09 09:00:00'],
    ['42.', 'nothing'],
    ['Id 9007199254740992', '9007199254740993'],
  ])('in %j is not traced to %j', (answer, output) => {
    expect(trace(answer, output)).toMatchObject([{ source: 'untraced' }]);
  });

  it('is traced however many places it is rounded to, and not when its last digit is off', () => {
    const cases = [fc.integer({ min: 1e4, max: 1e13 }), fc.integer({ min: 1, max: 3 })] as const;
    const property = fc.property(
      ...cases,
      fc.constantFrom('en-US', 'en-IN'),
      (n, places, locale) => {
        const value = n / 1e4;
        const options = { minimumFractionDigits: places, maximumFractionDigits: places };
        const sourceOf = (shown: number) =>
          trace(`It is ${shown.toLocaleString(locale, options)}.`, `total ${value}`)[0]?.source;
        expect([sourceOf(value), sourceOf(value + 2 / 10 ** places)]).toEqual(['cell', 'untraced']);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

it.each([
  'On 2026-03-09 at 14:30, and on 03/04/2026',
  'From March 9, 2026 to 1 April 2026, 2026年3月9日',
  'Q3 for PO-1042 and BK-M68B-38, in report_2.xlsx',
  '1. First\n2. Second\n\n| 1 | a |\n| 2 | b |',
  'The 2nd one, see [this](/v1/runs/7) or https://example.com/9',
  '```python\nprint(7)\n```',
])('finds no figure in %j', (answer) => {
  expect(trace(answer, '')).toEqual([]);
});

it('reads lists and ranges as several figures', () => {
  const texts = trace('Ids 1,2,3 took 10-20 days; order 5 120 units', '1 2 3 10, 20, 5, 120');
  expect(texts.map(({ text }) => text)).toEqual(['1', '2', '3', '10', '20', '5', '120']);
  expect(texts.every(({ source }) => source === 'cell')).toBe(true);
});

it('gives the place in the answer, and prefers the closest source', () => {
  const sources = [
    { source: 'cell', cellId: 'late', text: 'mean 90.2' },
    { source: 'cell', cellId: 'early', text: 'sum 1500.004' },
    { source: 'goal', text: 'in the last 90 days' },
  ] as const;
  expect(traceFigures('😀 1,500.00 in 90 days', [...sources])).toEqual([
    {
      text: '1,500.00',
      start: 3,
      end: 11,
      source: 'cell',
      cellId: 'early',
      sourceText: '1500.004',
    },
    { text: '90', start: 15, end: 17, source: 'goal', sourceText: '90' },
  ]);
});
