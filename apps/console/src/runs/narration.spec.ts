import type { RunEvent } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { apartFromFigures, draftOf, narrate, SILENCE } from './narration.js';

const told = (...events: RunEvent[]) => events.reduce(narrate, SILENCE);
const text = (step: number, text: string): RunEvent => ({ type: 'text', step, text });
const output = (offset: number, text: string): RunEvent => {
  return { type: 'cell.output', cellId: 'c', stream: 'stdout', offset, text };
};

it('drops withdrawn words, and those of a stream that starts over', () => {
  const started: RunEvent = { type: 'run.started', goal: '' };
  expect(draftOf(told(text(1, 'Hmm'), { type: 'text.reset', step: 1 }, text(1, 'Yes')))).toBe(
    'Yes',
  );
  expect(draftOf(told(started, text(1, 'Ye'), started, text(1, 'Ye'), text(1, 's')))).toBe('Yes');
});

it('has no draft once the words have led to a cell or were sent back', () => {
  const cell: RunEvent = { type: 'cell.started', step: 1, cellId: 'c', language: '', code: '' };
  expect(draftOf(told(text(1, 'Plan'), cell))).toBe('');
  expect(draftOf(told(text(1, '42'), { type: 'answer.returned', step: 1, reason: '' }))).toBe('');
});

it('leaves the warning about untraced figures to the answer', () => {
  const warnings = ['It was cut.', '87.3% is in no output.'];
  expect(
    apartFromFigures({ warnings, warningCodes: ['prompt_truncated', 'untraced_figures'] }),
  ).toEqual(['It was cut.']);
});

it('shows output once when a resumed cell prints it again', () => {
  const { printedByCell } = told(output(0, 'a'), output(1, 'bc'), output(0, 'ab'), output(2, 'cd'));
  expect(printedByCell.c?.stdout).toBe('abcd');
});
