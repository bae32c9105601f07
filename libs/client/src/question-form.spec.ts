import { expect, it } from '@jest/globals';
import { QuestionForm } from './question-form.js';

const ORDER = {
  type: 'object',
  properties: { code: { type: 'string' }, count: { type: 'integer' }, note: { type: 'string' } },
  required: ['code'],
};

it.each([
  [{}, { answer: '007' }, '"007"'],
  [{ choices: ['Ulm', 7] }, { answer: '7' }, '7'],
  [{ choices: ['7', 7] }, { answer: '"7"' }, '"7"'],
  [{ choices: [{ id: 1 }] }, { answer: '{"id":1}' }, '{"id":1}'],
  [{ schema: { type: 'number' } }, { answer: '9007199254740993' }, '9007199254740993'],
  [{ schema: { type: 'number' } }, { answer: 'many' }, '"many"'],
  [{ schema: { type: 'boolean' } }, { answer: false }, 'false'],
  [{ schema: { type: 'array' } }, { answer: '[1, 2]' }, '[1,2]'],
  [{ schema: ORDER }, { code: '01', count: '2', note: '' }, '{"code":"01","count":2}'],
])('reads the answer to %j from %j', (asked, entered, json) => {
  const form = new QuestionForm({ arguments: { question: 'Which?', ...asked } });
  expect(JSON.stringify(form.resultOf(entered))).toBe(json);
});
