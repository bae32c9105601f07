import type { ScriptParameter } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { readArguments } from './read-arguments.js';

function read(type: ScriptParameter['type'], text?: string, fallback?: unknown) {
  const typed = new Map(text === undefined ? [] : [['x', text]]);
  const { values, wrong } = readArguments([{ name: 'x', type, default: fallback }], typed);
  return wrong.length > 0 ? 'wrong' : JSON.stringify(values);
}

it.each([
  ['integer', '9007199254740993', undefined, '{"x":9007199254740993}'],
  ['number', ' 0.1234567890123456789 ', 1, '{"x":0.1234567890123456789}'],
  ['string', '007', undefined, '{"x":"007"}'],
  ['string', '', 'CN', '{"x":""}'],
  ['boolean', 'false', true, '{"x":false}'],
  ['array', '["a", 1]', [], '{"x":["a",1]}'],
  ['integer', undefined, 7, '{}'],
  ['object', '', null, '{}'],
  ['string', undefined, undefined, 'wrong'],
  ['integer', '', 7, 'wrong'],
  ['integer', '1.5', 7, 'wrong'],
  ['number', '1,500', 7, 'wrong'],
  ['object', '[]', undefined, 'wrong'],
  ['array', 'null', [1], 'wrong'],
] as const)(
  'reads the %s typed as %j, with the default %j, as %s',
  (type, text, fallback, sent) => {
    expect(read(type, text, fallback)).toBe(sent);
  },
);
