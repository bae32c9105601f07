import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { cutText } from '../../contract/src/cut-text.js';
import { OutputCapture } from './output-capture.js';

const MARKER = 'end-of-cell-marker';

it('finds the end marker however the stream is split, and drops what follows it', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme' }),
      fc.integer({ min: 1, max: 30 }),
      async (text, size) => {
        const capture = new OutputCapture(MARKER);
        const bytes = Buffer.from(`${text}${MARKER}late`);
        for (let start = 0; start < bytes.length; start += size)
          capture.write(bytes.subarray(start, start + size));
        await capture.ended;
        expect(capture.read().text).toBe(text);
      },
    ),
    { seed: 1 },
  );
});

it.each([0, 1, 2, 3])('cuts a long stream between characters (shifted by %d)', (shift) => {
  const capture = new OutputCapture(MARKER);
  const padding = 'x'.repeat(shift);
  capture.write(Buffer.from(padding + '😀'.repeat(700_000) + padding));
  capture.close();
  expect(capture.read().text).toMatch(/^x*😀+\n\[… \d+ bytes cut …\]\n😀+x*$/u);
});

it.each([400_000, 900_000, 3_000_000])('keeps %d invalid bytes within 1 MB of text', (size) => {
  const capture = new OutputCapture(MARKER);
  capture.write(Buffer.alloc(size, 0xff));
  capture.close();
  const text = capture.read().text;
  const [notice, missing] = /\n\[… (\d+) bytes cut …\]\n/.exec(text)!;
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1_000_000);
  expect(text.length - notice.length + Number(missing)).toBe(size);
});

it('shortens text within its limit, between characters', () => {
  for (let limit = 100; limit < 110; limit++) {
    const cut = cutText('ж😀'.repeat(50_000), limit);
    expect(cut).toMatch(/^[ж😀]+\n\[… \d+ bytes cut …\]\n[ж😀]+$/u);
    expect(cut.length).toBeLessThanOrEqual(limit);
  }
});
