import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Batches } from './batches.js';

function doubling(fit?: (items: number[]) => number) {
  const sent: string[] = [];
  const batches = new Batches<number, number>(async (line, items) => {
    sent.push(`${line} ${items}`);
    await nextTurn();
    if (items.includes(13)) throw new Error('Unlucky');
    return items.map((item) => 2 * item);
  }, fit);
  return { batches, sent };
}

it('gives each caller its own result, and never mixes lines', async () => {
  const { batches, sent } = doubling();
  const results = [batches.add('a', 1), batches.add('b', 2), batches.add('a', 3)];
  expect(await Promise.all(results)).toEqual([2, 4, 6]);
  expect(sent).toEqual(['a 1,3', 'b 2']);
});

it('answers nothing from a batch that was sent before it was asked', async () => {
  const { batches, sent } = doubling();
  const first = batches.add('a', 1);
  await Promise.resolve();
  await Promise.all([first, batches.add('a', 1), batches.add('a', 2)]);
  expect(sent).toEqual(['a 1', 'a 1,2']);
});

it('fails only the batch that failed', async () => {
  const { batches } = doubling(() => 2);
  const results = await Promise.allSettled([1, 13, 3].map((item) => batches.add('a', item)));
  expect(results).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }, { value: 6 }]);
});
