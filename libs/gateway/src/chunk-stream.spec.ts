import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Json } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { ChunkStream } from './chunk-stream.js';

async function twoChunksUnderWay(chars = 1e6) {
  const [first, second] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const released: Json[] = [];
  const stream = new ChunkStream<Json[]>({
    charsOf: () => chars,
    commit: (_rows, place) => [first, second][place]?.promise ?? Promise.resolve(),
    release: async (rows) => void released.push(...rows),
  });
  await stream.add(['a']);
  await stream.add(['b']);
  await nextTurn();
  return { stream, first, second, released };
}

it('releases in order, and takes no more, while an earlier commit is slow', async () => {
  const { stream, first, second, released } = await twoChunksUnderWay();
  second.resolve();
  const third = stream.add(['c']);
  expect([await Promise.race([third, nextTurn('full')]), released]).toEqual(['full', []]);

  first.resolve();
  await stream.drain();
  expect(released).toEqual(['a', 'b', 'c']);
});

it('takes more of small chunks, but none once a commit has failed', async () => {
  const { stream, first, second } = await twoChunksUnderWay(1000);
  await stream.add(['c']);
  first.reject(new Error('No audit'));
  second.resolve();
  await nextTurn();
  await expect(stream.add(['d'])).rejects.toThrow('No audit');
});

it('releases nothing after a commit that failed, and waits for those under way', async () => {
  const { stream, first, second, released } = await twoChunksUnderWay();
  first.reject(new Error('No audit'));
  const drained = stream.drain();
  expect(await Promise.race([drained, nextTurn('waiting')])).toBe('waiting');

  second.resolve();
  await expect(drained).rejects.toThrow('No audit');
  expect(released).toEqual([]);
});
