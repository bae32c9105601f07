import { expect, it } from '@jest/globals';
import { pino } from 'pino';
import { attemptEach } from './attempt-each.js';
import { Rounds } from './rounds.js';

const TENANTS = ['first', 'second'];

it('goes on past items that throw, and logs each of them once', async () => {
  const lines: object[] = [];
  const done: string[] = [];
  const log = pino({}, { write: (line) => void lines.push(JSON.parse(line)) });
  const rounds = new Rounds('Tidying', log, (tenant) =>
    attemptEach(
      ['a', 'b', 'c'],
      (item) => ({ item }),
      async (item) => {
        if (tenant === 'first' && item !== 'c') throw new Error('torn');
        done.push(`${tenant} ${item}`);
      },
    ),
  );
  await rounds.run(TENANTS);
  expect(await rounds.run(TENANTS)).toEqual(['second']);
  expect(done.slice(4)).toEqual(['first c', 'second a', 'second b', 'second c']);
  const error = expect.stringContaining('torn');
  expect(lines).toMatchObject(['a', 'b'].map((item) => ({ tenant: 'first', item, error })));
});

it('goes on past a tenant that hangs, and does not start it again', async () => {
  const hang = Promise.withResolvers<void>();
  const started: string[] = [];
  const rounds = new Rounds('Tidying', pino({ level: 'silent' }), async (tenant) => {
    started.push(tenant);
    if (tenant === 'first') await hang.promise;
  });
  await rounds.run(TENANTS);
  expect(await rounds.run(TENANTS)).toEqual(['second']);
  expect(started).toEqual(['first', 'second', 'second']);
  hang.resolve();
  await rounds.close();
});
