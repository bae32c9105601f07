import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { type Json, parseJson, toColumns, WrittenOnce } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { packRows, unpackRows } from './packed-rows.js';

const ROW = '{"id":9007199254740993,"price":12.50E0,"name":"螺栓 \\ud800"}';
const TEXT = `[${Array(1000).fill(ROW).join()}]`;

const rows = parseJson(TEXT) as Json[];

it.each([
  ['rows', rows],
  ['columns', toColumns(rows)],
])('packs %s small, and gives back every digit and character', (_form, value) => {
  const packed = packRows(new WrittenOnce(value));
  expect(packed.length).toBeLessThan(TEXT.length / 10);
  expect(JSON.stringify(unpackRows(packed))).toBe(TEXT);
});

it('reads format 1, whose own reader refuses format 2', () => {
  expect(JSON.stringify(unpackRows(zstdCompressSync(TEXT)))).toBe(TEXT);
  expect(() => zstdDecompressSync(packRows(new WrittenOnce(rows)))).toThrow();
});
