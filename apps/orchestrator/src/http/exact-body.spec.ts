import { expect, it } from '@jest/globals';
import { parseBody } from './exact-body.js';

it.each([
  '{"arguments":{"id":9007199254740993,"amounts":[0.1234567890123456789]}}',
  '{"parameters":[{"default":-12345678901234567.89}]}',
  '{"result":1e400}',
  '{"metadata":{"order":12345678901234567891}}',
  '[1,null]',
])('keeps every digit of %s', (text) => {
  expect(JSON.stringify(parseBody(text))).toBe(text);
});

it('gives doubles where they lose nothing, and in settings and schemas', () => {
  const text = '{"arguments":[7.0,1.50,1e3,0.0],"answerSchema":{"maximum":9223372036854775807}}';
  expect(parseBody(text)).toEqual({
    arguments: [7, 1.5, 1000, 0],
    answerSchema: { maximum: 2 ** 63 },
  });
});
