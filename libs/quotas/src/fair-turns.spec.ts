import { setImmediate as settle } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { FairTurns } from './fair-turns.js';

/** Each letter asks for a turn as that tenant. */
async function line(slots: number, tenants: string) {
  const turns = new FairTurns(slots, () => undefined);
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
