import type { Cell } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { expect, it } from '@jest/globals';
import { whereToFind } from './catalog-hints.js';

const BINS: Operation = {
  name: 'wms.list_bins',
  summary: '',
  effect: 'read',
  parameters: [{ name: 'aisle', type: 'int', required: false }],
  returns: { list: true, fields: [{ name: 'bin_id', type: 'int' }] },
};

it.each([
  ['python', 'bx.wms.list_bins.frame()'],
  ['javascript', 'await bx.wms.listBins()'],
] as const)('names in %s the list that takes a misplaced argument', (language, call) => {
  const refusal = { operation: 'wms.get_bin', errorCode: 'invalid_arguments', argument: 'aisle' };
  const failedWith = (code: string) =>
    ({ language, error: { code }, facts: [{ code: 'call_failed', ...refusal }] }) as Cell;
  expect(whereToFind(failedWith('invalid_arguments'), [BINS])).toEqual([
    `"aisle" is an argument of ${call}.`,
  ]);
  // The code caught that error, and failed on another.
  expect(whereToFind(failedWith('runtime_error'), [BINS])).toEqual([]);
});
