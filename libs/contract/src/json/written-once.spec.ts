import { expect, it } from '@jest/globals';
import { parseJson } from './exact-json.js';
import { stringify, WrittenOnce } from './written-once.js';

it('gives the text that JSON.stringify would, or fails', () => {
  const rows = parseJson('[{"id":9007199254740993,"note":"a\\"b"},null]');
  const written = new WrittenOnce(rows);
  expect(stringify(written)).toBe(JSON.stringify(rows));
  expect(stringify({ id: 1, 'a"': undefined, rows: written })).toBe(
    JSON.stringify({ id: 1, rows }),
  );
  expect(() => stringify({ deep: { written } })).toThrow(TypeError);
});
