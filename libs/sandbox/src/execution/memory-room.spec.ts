import { setImmediate as settle } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { eventually } from '../../../../test/support/eventually.js';
import { MemoryRoom } from './memory-room.js';

function worker(spare: number, idleSessions: number[] = []) {
  const host = {
    spare,
    spareBytes: () => host.spare,
    makeRoom: () => idleSessions.length > 0 && !!(host.spare += idleSessions.shift()!),
  };
  const room = new MemoryRoom(host);
  const running = new Map<string, () => void>();
  const ask = (name: string, bytes: number, signal?: AbortSignal) =>
    void room.take(bytes, signal).then((release) => running.set(name, release));
  const begun = () => settle().then(() => [...running.keys()]);
  return { host, room, running, ask, begun };
}

it('runs only as many cells as could all reach their limits, in order', async () => {
  const { room, running, ask, begun } = worker(1000);
  for (const [name, bytes] of Object.entries({ a: 400, b: 400, c: 400, small: 1 }))
    ask(name, bytes);
  expect([await begun(), room.isFull]).toEqual([['a', 'b'], true]);

  running.get('a')!();
  running.get('a')!();
  ask('d', 400);
  expect(await begun()).toEqual(['a', 'b', 'c', 'small']);
  running.get('b')!();
});

it('counts what a finished cell left in its session', async () => {
  const { host, running, ask, begun } = worker(1000);
  for (const name of ['a', 'b', 'c']) ask(name, 400);
  await begun();
  host.spare -= 400;
  running.get('a')!();
  expect(await begun()).toEqual(['a', 'b']);
  running.get('b')!();
  expect(await begun()).toEqual(['a', 'b', 'c']);
});

it('releases no more idle sessions than it must', async () => {
  const idle = [200, 200, 200];
  const { running, ask } = worker(50, idle);
  ask('a', 400);
  await eventually(() => running.has('a'));
  expect(idle).toEqual([200]);
});

it('runs a cell that is larger than the worker alone, and lets a cancelled one leave the line', async () => {
  const { ask, begun } = worker(100);
  const cancel = new AbortController();
  ask('huge', 400);
  ask('cancelled', 10, cancel.signal);
  expect(await begun()).toEqual(['huge']);
  cancel.abort();
  expect(await begun()).toEqual(['huge', 'cancelled']);
});
