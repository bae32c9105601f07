import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import type { Attempt } from './attempt.js';
import { evaluate } from './evaluate.js';
import type { Question } from './suite.js';

const QUESTIONS = [...'abcdefg'].map((id) => ({ id, question: id, answer: [id], tags: [] }));

it.each([1, 3])('asks %d at once, and keeps the order of the suite', async (jobs) => {
  let [open, mostOpen] = [0, 0];
  async function solve(question: string) {
    mostOpen = Math.max(mostOpen, ++open);
    for (let turns = question === 'a' ? 50 : 5; turns > 0; turns--) await nextTurn();
    open--;
    return { answer: question } as Attempt;
  }

  const reported: string[] = [];
  const outcomes = await evaluate(QUESTIONS as Question[], solve, jobs, ({ id }) =>
    reported.push(id),
  );

  expect(outcomes.map(({ id }) => id).join('')).toBe('abcdefg');
  expect(mostOpen).toBe(jobs);
  expect(reported.join('')).toBe(jobs === 1 ? 'abcdefg' : 'bcdefga');
});
