import { once } from 'node:events';
import { expect, it } from '@jest/globals';
import { StreamTurns } from './stream-turns.js';

it('gives every endless stream a turn, with no more than two open', async () => {
  const turns = new StreamTurns(2, 1);
  const stop = new AbortController();
  const heard = new Set<number>();
  let [open, mostOpen] = [0, 0];
  const listen = async (name: number, turn: AbortSignal) => {
    mostOpen = Math.max(mostOpen, ++open);
    if (heard.add(name).size === 6) stop.abort();
    else await once(turn, 'abort');
    open--;
  };
  await Promise.all(
    [1, 2, 3, 4, 5, 6].map((name) => turns.follow((turn) => listen(name, turn), stop.signal)),
  );
  expect([heard.size, mostOpen]).toEqual([6, 2]);
});

it('passes on the turn of a stream that fails', async () => {
  const turns = new StreamTurns(1, 1000);
  const { signal } = new AbortController();
  const ends = await Promise.allSettled([
    turns.follow(() => Promise.reject(new Error('lost')), signal),
    turns.follow(() => Promise.resolve(), signal),
  ]);
  expect(ends.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});
