import { expect, it } from '@jest/globals';
import { type Json, parseJson } from './exact-json.js';
import { stringify, writeOnce } from './written-once.js';

it('gives the text that JSON.stringify would, wherever the rows are', () => {
  const rows = parseJson('[{"id":9007199254740993,"note":"a\\"b"},null]') as Json[];
  writeOnce(rows);
  for (const value of [rows, { id: 1, 'a"': undefined, rows }, { deep: { rows } }, null, 'text']) {
    expect(stringify(value)).toBe(JSON.stringify(value));
  }
  expect(() => rows.push(1)).toThrow(TypeError);
});
