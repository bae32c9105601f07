import { expect, it } from '@jest/globals';
import { Referee } from './referee.js';

const call = { name: 'f', arguments: '[]', collects: false };
const answer = { value: '1' };

it.each([{}, { answer }, { call, answer }])('starts no kernel for the turn %j', async (turn) => {
  let starts = 0;
  const referee = new Referee(true, () => starts++);
  expect([await referee.pass('python', turn), starts]).toEqual([undefined, 0]);
});

it('takes no turn after the end, when no watch on the wall clock is left', async () => {
  const referee = new Referee(true, () => undefined);
  const answered = referee.pass('python', { call });
  expect(await referee.pass('javascript', {})).toMatchObject({ call });
  const ended = referee.pass('javascript', { answer });
  expect(await answered).toMatchObject({ answer });

  expect([referee.end('javascript', { n: '1' }), await ended]).toEqual([
    true,
    { shared: { n: '1' } },
  ]);
  expect(await referee.pass('javascript', { call })).toBeUndefined();
});
