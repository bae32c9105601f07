import { expect, it } from '@jest/globals';
import { type Columns, fromColumns, toColumns } from './columns.js';
import { type Json, parseJson } from './exact-json.js';

const columnsOf = (json: string) => toColumns(parseJson(json) as Json[]);

it.each([
  '[{"id":9007199254740993,"sum":12.50E0},{"id":-0,"sum":null},{"id":1.10,"sum":-3E0}]',
  '[{"sum":12.50E0},{"sum":"12.50E0"},{"sum":"***"},{"sum":1.5}]',
  '[{"7":"螺栓 \\ud800","__proto__":{"a":[1E0]},"none":null,"rawJSON":"1E0"}]',
])('gives back %s to the letter', (json) => {
  const stored = parseJson(JSON.stringify(columnsOf(json))) as Columns;
  expect(JSON.stringify(fromColumns(stored))).toBe(json);
});

it('writes a field of declared decimals as text', () => {
  expect(columnsOf('[{"id":1,"sum":1.50E0},{"id":2,"sum":null}]')).toEqual({
    format: 1,
    names: ['id', 'sum'],
    values: [
      [1, 2],
      ['1.50E0', null],
    ],
    decimals: [1],
  });
});

it.each([
  '[]',
  '[{}]',
  '[[1]]',
  '[{"a":1},null]',
  '[{"0":1},[1]]',
  '[{"rawJSON":"1"},1.0]',
  '[{"a":1,"b":2},{"a":1}]',
  '[{"a":1},{"a":1,"b":2}]',
  '[{"a":1,"b":2},{"b":2,"a":1}]',
  '[{"$file":{}}]',
  `[{"${'long'.repeat(17)}":1}]`,
])('leaves %s as rows', (json) => {
  expect(columnsOf(json)).toBeUndefined();
});

it('refuses a later format', () => {
  expect(() => fromColumns({ ...columnsOf('[{"a":1}]')!, format: 2 })).toThrow('unknown format');
});
