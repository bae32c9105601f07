import { expect, it } from '@jest/globals';
import { loggable } from './logger.js';

function thrownBy(work: () => unknown) {
  try {
    return work();
  } catch (error) {
    return error;
  }
}

it.each([
  [
    'a parser',
    thrownBy(() => JSON.parse('{"a":\n    at DE8937}')),
    'SyntaxError: Unexpected token …',
  ],
  ['Postgres', new Error('invalid input syntax for type uuid: "DE8937"'), 'for type uuid: …'],
  [
    'a client',
    new Error("can't reach https://bx:DE8937@erp.test/a?key=DE8937"),
    "can't reach https://erp.test",
  ],
  ['a library', Object.assign(new Error('Failed'), { rows: ['DE8937'] }), 'Error: Failed'],
])('keeps the cause and the place of an error from %s, and not its data', (_, error, cause) => {
  const logged = JSON.stringify(loggable(error));
  expect(logged).toContain(cause);
  expect(logged).toContain('logger.spec.ts');
  expect(logged).not.toContain('DE8937');
});
