import { expect, it } from '@jest/globals';
import { toMessages } from './conversation.js';

it.each([
  ['How many orders are open?', 'words'],
  ['What is the rating of 石雀电机有限公司?', 'words'],
  ['所有待处理（pending）订单的总金额是多少？', 'Chinese'],
  ['未処理の注文は何件ですか', 'Japanese'],
  ['미결 주문은 몇 건입니까', 'Korean'],
])('after output, asks for the answer to %j in %s', (goal, language) => {
  const messages = toMessages([
    { kind: 'goal', text: '先前的问题' },
    { kind: 'reply', text: 'Done.', actions: [] },
    { kind: 'goal', text: goal },
    { kind: 'reply', text: '', actions: [{ cellId: '1', code: 'f()' }] },
    { kind: 'observations', texts: ['Output:\n42'] },
  ]);
  expect(messages.at(-1)!.content).toContain(`answer now in ${language},`);
});
