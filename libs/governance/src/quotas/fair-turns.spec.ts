import { setImmediate as settle } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { FairTurns } from './fair-turns.js';

/** Each letter asks for a turn as that tenant. */
async function line(
  slots: number,
  tenants: string,
  processors = { count: 2, areBusy: () => false },
) {
  const turns = new FairTurns(slots, () => undefined, processors);
  const begun: { tenant: string; end: () => void }[] = [];
  for (const tenant of tenants) void turns.take(tenant).then((end) => begun.push({ tenant, end }));
  await settle();
  const end = (index: number) => settle(begun[index]!.end());
  return { end, order: () => begun.map(({ tenant }) => tenant).join('') };
}

it('lets one tenant have every slot while nobody else waits', async () => {
  expect((await line(3, 'aaaa')).order()).toBe('aaa');
});

it('goes round the tenants, however many one has queued first', async () => {
  const { end, order } = await line(1, 'aaaaabbc');
  for (let index = 0; index < 7; index++) await end(index);
  expect(order()).toBe('abcabaaa');
});

it('gives a free slot to the tenant that holds the fewest, so long cells buy no larger share', async () => {
  const { end, order } = await line(3, 'aaaaabbb');
  for (const index of [0, 3, 4]) await end(index);
  expect(order()).toBe('aaabbb');
});

it('frees one slot when a turn is ended twice', async () => {
  const { end, order } = await line(1, 'aaa');
  await Promise.all([end(0), end(0)]);
  expect(order()).toBe('aa');
});

describe('while the processors are busy', () => {
  const busy = (count: number) => ({ count, areBusy: () => true });
  beforeEach(() => void jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick'] }));
  afterEach(() => void jest.useRealTimers());

  it('holds back no tenant that is alone', async () => {
    expect((await line(8, 'aaaa', busy(2))).order()).toBe('aaaa');
  });

  it('holds each tenant to its share of them', async () => {
    const { end, order } = await line(8, 'baaab', busy(4));
    expect(order()).toBe('baab');
    await end(1);
    expect(order()).toBe('baaba');
  });

  it('still begins a cell four times a second, in case those under way are waiting', async () => {
    const { order } = await line(8, 'baaaaa', busy(2));
    await jest.advanceTimersByTimeAsync(600);
    expect(order()).toBe('baaa');
  });

  it('lets the rest begin once they are not', async () => {
    const processors = busy(2);
    const { order } = await line(8, 'baaaaa', processors);
    processors.areBusy = () => false;
    await jest.advanceTimersByTimeAsync(50);
    expect(order()).toBe('baaaaa');
  });
});
