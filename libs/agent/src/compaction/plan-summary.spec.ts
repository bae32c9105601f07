import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { toMessages, type Turn } from '../conversation.js';
import { planSummary, tokensOf } from './plan-summary.js';

const GOAL: Turn = { kind: 'goal', text: 'Reprice the bolts' };

function step(id: number, output: string): Turn[] {
  const toolCall = { id: `call_${id}`, name: 'execute_code', input: { code: 'f()' } };
  return [
    { kind: 'reply', text: '', actions: [{ cellId: String(id), code: 'f()', toolCall }] },
    { kind: 'observations', texts: [output] },
  ];
}

it('keeps any conversation within its room, with the goal, and with each call beside its result', () => {
  const sizes = fc.array(fc.nat(12_000), { minLength: 1, maxLength: 25, size: 'max' });
  const property = fc.property(sizes, fc.integer({ min: 500, max: 8000 }), (outputs, room) => {
    const turns = [GOAL];
    for (const [id, size] of outputs.entries()) {
      turns.push(...step(id, 'row 12\n'.repeat(size / 7)));
      if (tokensOf(turns) > room) turns.push(planSummary(turns, room)!);

      const messages = toMessages(turns);
      expect(tokensOf(turns)).toBeLessThanOrEqual(room);
      expect(messages[0]!.content).toContain('Reprice the bolts');
      expect(messages.map(({ role }) => role).join()).toMatch(/^user(,assistant,tool)*$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });
});

it('remembers a write after it has forgotten the steps around it', () => {
  const write = 'These 1 writes already happened. Do not make them again.\n- erp.add_note {"id":7}';
  const later = [...Array(30).keys()].flatMap((id) => step(id + 1, 'word '.repeat(200)));
  const { text } = planSummary([GOAL, ...step(0, `Output:\nsaid once\n${write}`), ...later], 2000)!;
  expect(text).toContain(write);
  expect(text).not.toContain('said once');
});

it('plans nothing where there is nothing to drop', () => {
  expect(planSummary([{ kind: 'goal', text: 'word '.repeat(5000) }], 1000)).toBeUndefined();
});
