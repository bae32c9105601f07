import type { Operation } from '@bx/catalog';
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
  const fault = { message: 'There is no argument "aisle".', observation: '', language };
  expect(whereToFind(fault, [BINS])).toBe(`"aisle" is an argument of ${call}.`);
});
