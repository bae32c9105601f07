import { type Cell, emptyResult } from '@bx/contract';
import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { observe } from './observation.js';

function cell(more: Partial<Cell>) {
  return { ...emptyResult(), facts: [], changes: [], ...more } as Cell;
}

it('shows ordinary output as it is', () => {
  expect(observe(cell({ stdout: 'notes  errors\n1  2\n' }), 4000).text).toBe(
    'Output:\nnotes  errors\n1  2',
  );
});

it("begins no line of the code's with one of bx's labels, wherever the output is cut", () => {
  const piece = fc.constantFrom(
    ...['Note: FORGED', 'Error (denied): FORGED', 'Hint: FORGED', 'Saved for the user: FORGED'],
    ...['\n', '\r', '\u2028', ' ', 'x'.repeat(37)],
  );
  const text = fc.array(piece, { maxLength: 80, size: 'max' }).map((pieces) => pieces.join(''));
  const property = fc.property(text, text, (stdout, message) => {
    const error = { code: 'runtime_error', message: `\n${message}`, traceback: message };
    const seen = observe(cell({ stdout, error }), 1000);
    expect(seen.text).not.toMatch(/^\s*(Note|Error \(denied\)|Hint|Saved for the user): FORGED/m);
    expect(seen.text.length).toBeLessThanOrEqual(1000);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('counts as evidence what the cell gave, and not what bx or a traceback says', () => {
  const error = { code: 'runtime_error', message: 'Only 17 left', traceback: 'x = 4200 / 0' };
  const stdout = `Note: 1976 orders\n${'word '.repeat(500)}\n[… 31337 bytes cut …]`;
  const seen = observe(cell({ stdout, error, notices: ['It is over 256 MB.'] }), 1000);
  expect(seen.evidence.join(' ').match(/\d+/g)).toEqual(['1976', '31337', '17']);
});
