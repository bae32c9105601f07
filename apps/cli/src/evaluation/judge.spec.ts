import { expect, it } from '@jest/globals';
import { isRight } from './judge.js';

const ask = (answer: (string | number)[], question = 'How much?', tolerance?: number) => ({
  ...{ id: 'q', question, answer, tolerance, tags: [] },
});

it.each<[(string | number)[], string, boolean]>([
  [[1234567.89], 'It is $1,234,567.89.', true],
  [[1234567.89], 'It is 1234567.8912', true],
  [[1234567.89], 'About 1.2 million', false],
  [[812], '共有812个订单。', true],
  [[812], '共有８１２个订单。', true],
  [[812], 'There are 812.4', false],
  [[812], 'There are 1,812', false],
  [[-3.5], 'It fell by −3.5', true],
  [[3.5], 'It is -3.5', false],
  [[42], 'See MAT-0042', false],
  [[12], 'As of 2026-12-25', false],
  [[7], Array.from({ length: 20 }, (_, n) => n).join(' '), false],
  [['Jade Otter Valves', 31], '**jade otter  valves** has 31.', true],
  [['Jade Otter Valves', 31], 'Jade Otter Valves', false],
  [['DE'], 'The order is late', false],
  [['玉獭阀门有限公司'], '是玉獭阀门有限公司。', true],
])('judges %j against %j as %s', (expected, answer, verdict) => {
  expect(isRight(ask(expected), answer)).toBe(verdict);
});

it('gives no credit for a number that only repeats the question', () => {
  const question = ask([30], 'How many came in the last 30 days?');
  expect(isRight(question, 'In the last 30 days, 12 came.')).toBe(false);
  expect(isRight(question, 'In the last 30 days, 30 came.')).toBe(true);
});

it('allows the tolerance that a question sets', () => {
  expect(isRight(ask([100], undefined, 0.5), '100.4')).toBe(true);
  expect(isRight(ask([100], undefined, 0.5), '100.6')).toBe(false);
});
