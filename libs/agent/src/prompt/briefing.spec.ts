import { expect, it } from '@jest/globals';
import { toMessages, type Turn } from '../conversation.js';
import { nextBriefing, standingNews, systemOf } from './briefing.js';

const PROMPT = ['Rules', '', 'get_orders()\n  Returns list', 'get_parts()\n  Returns list'];
const FIRST = nextBriefing([], PROMPT, '2026-03-09')!;

it('has nothing to say while the date and the prompt stay the same', () => {
  expect(FIRST.text).toBe('Note: Today is 2026-03-09.');
  expect(nextBriefing([FIRST], PROMPT, '2026-03-09')).toBeUndefined();
});

it('tells each change once, and leaves the system prompt as it was', () => {
  const changed = ['Rules', '', 'get_orders()\n  Returns list[{id: int}]'];
  const second = nextBriefing([FIRST], changed, '2026-03-09')!;
  expect(second.text.split(/Note: .*\n/)).toEqual([
    '',
    `${PROMPT.slice(2).join('\n')}\n`,
    changed[2],
  ]);

  const third = nextBriefing([FIRST, second], changed, '2026-03-10')!;
  expect(third.text).toBe('Note: Today is 2026-03-10.');
  expect(systemOf([FIRST, second, third])).toBe(PROMPT.join('\n'));
  expect(standingNews([FIRST, second, third]).join('\n')).toBe(`${third.text}\n${second.text}`);
});

it('follows the result of a call that waited overnight', () => {
  const actions = [{ cellId: '1', code: 'pay()', toolCall: { id: 'c', name: 'execute_code' } }];
  const turns: Turn[] = [
    FIRST,
    { kind: 'reply', text: '', actions, content: [] },
    { kind: 'results', observations: [{ text: 'Output:\npaid', evidence: [] }] },
    nextBriefing([FIRST], PROMPT, '2026-03-10')!,
  ];
  expect(toMessages(turns).slice(-2)).toMatchObject([
    { role: 'tool' },
    { role: 'user', content: 'Note: Today is 2026-03-10.' },
  ]);
});
