import { expect, it } from '@jest/globals';
import { nextStep } from './next-step.js';

it.each([
  ['How many orders are open?', 'a sentence'],
  ['What is the rating of 石雀电机有限公司?', 'a sentence'],
  ['所有待处理（pending）订单的总金额是多少？', 'Chinese'],
  ['未処理の注文は何件ですか', 'Japanese'],
  ['미결 주문은 몇 건입니까', 'Korean'],
])('after output, asks for the answer to %j in %s', (goal, language) => {
  const [cue] = nextStep([{ text: 'Output:\n42', evidence: ['42'] }], [], goal);
  expect(cue).toContain(`answer now in ${language},`);
});
