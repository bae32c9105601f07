import { setImmediate as nextIteration } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { LoopTurns } from './loop-turns.js';

it('lets one go on in each iteration, and goes round the tenants', async () => {
  const turns = new LoopTurns();
  let order = '';
  for (const tenant of 'aaaabbc') void turns.take(tenant).then(() => (order += tenant));
  await nextIteration();
  expect(order).toBe('aa');
  while (order.length < 7) await nextIteration();
  expect(order).toBe('aabcaba');
});
