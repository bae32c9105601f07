import { expect, it } from '@jest/globals';
import { AnswerSchema } from './answer-schema.js';

const COUNT = {
  type: 'object',
  properties: { count: { type: 'integer' } },
  required: ['count'],
  additionalProperties: false,
};
const fit = (schema: object, reply: string) => new AnswerSchema(schema).fit(reply);

it.each([
  [COUNT, '{"count": 3}', { count: 3 }],
  [COUNT, 'Here it is:\n```json\n{"count": 3}\n```\nDone {ok}.', { count: 3 }],
  [COUNT, 'The answer is {"count": 3}.', { count: 3 }],
  [{ ...COUNT, $schema: 'http://json-schema.org/draft-07/schema#' }, '{"count":3}', { count: 3 }],
  [{ type: 'string', enum: ['yes', 'no'] }, 'yes', 'yes'],
  [{ type: 'string' }, '42', '42'],
  [{ type: 'number', multipleOf: 0.01 }, '19.99', 19.99],
  [{ type: ['integer', 'null'] }, 'null', null],
])('fits %j to %j', (schema, reply, value) => {
  expect(fit(schema, reply)).toEqual({ value });
});

it.each([
  [COUNT, '{"count": "3", "x": 1}', /additional properties \("x"\); \/count must be integer/],
  [COUNT, 'Three.', /not JSON/],
  [COUNT, 'They are [{"count": 3}]', /the answer must be object/],
  [{ type: 'string', format: 'date' }, 'tomorrow', /must match format "date"/],
  [{ $async: true, type: 'integer' }, '1.5', /must be integer/],
])('says why %j does not take %j', (schema, reply, problem) => {
  expect(fit(schema, reply)).toEqual({ problem: expect.stringMatching(problem) });
});

it('keeps the digits of a long number', () => {
  expect(JSON.stringify(fit(COUNT, '{"count": 9007199254740993}'))).toContain('9007199254740993');
});

it.each([
  [{ type: 'whole' }, /not usable.*type/],
  [{ $ref: 'other.json' }, /can't resolve reference other.json/],
  [{ description: 'x'.repeat(20_000) }, /over the limit of 20000/],
])('refuses a schema that cannot be used (%#)', (schema, message) => {
  expect(() => new AnswerSchema(schema)).toThrow(message);
});

it('gives up on a pattern that backtracks without end', () => {
  expect(() => fit({ type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`)).toThrow(
    /could not be checked/,
  );
});
