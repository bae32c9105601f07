import { type Cell, emptyResult } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { toMessages } from './conversation.js';
import { fromStored, type StoredTurn, toStored } from './stored-turns.js';

const signature = { anthropic: { signature: 'signed' } };
const input = { code: 'pay()' };
const FORMAT_1: StoredTurn[] = [
  { kind: 'goal', text: 'Pay it' },
  {
    kind: 'reply',
    text: 'I will.',
    reasoning: [{ text: 'Hm.', metadata: signature }],
    actions: [{ cellId: 'paid', ...input, toolCall: { id: 'c1', name: 'execute_code', input } }],
  },
  { kind: 'observations', texts: ['Output:\n75'] },
  { kind: 'reply', text: 'Paid 75.', actions: [] },
];
const changes = [{ operation: 'erp.pay', arguments: { id: 7 }, status: 'applied' }];
const PAID = { ...emptyResult(), stdout: '75\n', facts: [], changes } as unknown as Cell;

it('opens a conversation of format 1 whole, with the facts of its cells', async () => {
  const turns = await fromStored(FORMAT_1, async (id) => (id === 'paid' ? PAID : undefined));

  const call = { toolCallId: 'c1', toolName: 'execute_code' };
  expect(toMessages(turns)).toEqual([
    { role: 'user', content: 'Pay it' },
    {
      role: 'assistant',
      content: [
        { type: 'reasoning', text: 'Hm.', providerOptions: signature },
        { type: 'text', text: 'I will.' },
        { type: 'tool-call', ...call, input },
      ],
    },
    {
      role: 'tool',
      content: [{ type: 'tool-result', ...call, output: { type: 'text', value: 'Output:\n75' } }],
    },
    { role: 'assistant', content: [{ type: 'text', text: 'Paid 75.' }] },
  ]);
  expect(turns[2]).toMatchObject({
    observations: [
      { evidence: expect.arrayContaining(['75']), writes: expect.stringContaining('erp.pay') },
    ],
  });
  expect(await fromStored(turns.map(toStored), async () => undefined)).toEqual(turns);
});
