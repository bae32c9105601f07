import { expect, it } from '@jest/globals';
import type { TextRow } from '../database.js';
import { RowReader } from './row-reader.js';

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

const message = (type: string, body = Buffer.alloc(0)) =>
  Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);

function dataRow(row: TextRow): Buffer {
  const values = row.flatMap((text) =>
    text === null ? int32(-1) : [int32(Buffer.byteLength(text)), Buffer.from(text)],
  );
  return message('D', Buffer.concat([int32(row.length).subarray(2), ...values]));
}

const ROWS = [
  ['1', null, '', 'Zoë', '螺栓 😀', 'D'.repeat(200)],
  [],
  ['x'.repeat(300_000), 'last'],
];
const OTHERS = [message('N', Buffer.from('D notice')), message('s')];
const STREAM = Buffer.concat([OTHERS[0]!, ...ROWS.map(dataRow), OTHERS[1]!]);

function read(size: number, rows?: TextRow[]) {
  const passed: Buffer[] = [];
  const reader = new RowReader((one) => passed.push(one));
  reader.rows = rows;
  for (let at = 0; at < STREAM.length; at += size) reader.take(STREAM.subarray(at, at + size));
  return { rows, passed: Buffer.concat(passed).toString('hex') };
}

it.each([1, 3, 7, 100, 65_536, STREAM.length])(
  'reads rows that come in parts of %i bytes',
  (size) => {
    expect(read(size, [])).toEqual({ rows: ROWS, passed: Buffer.concat(OTHERS).toString('hex') });
  },
);

it('passes rows on too, while no cursor is reading', () => {
  expect(read(1000).passed).toBe(STREAM.toString('hex'));
});
