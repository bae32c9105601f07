import type { Config } from '@bx/config';
import { afterEach, expect, it } from '@jest/globals';
import { pino } from 'pino';
import { eventually } from '../../../../test/support/eventually.js';
import { LiveConfig } from '../live-config.js';
import { attemptEach } from './attempt-each.js';
import { repeatForTenants } from './repeat.js';

let stop: () => Promise<void>;
afterEach(() => stop());

function sweep(work: (tenant: string) => Promise<void>) {
  const lines: object[] = [];
  const log = pino({}, { write: (line) => void lines.push(JSON.parse(line)) });
  const tenants = new Map(['first', 'second'].map((name) => [name, {} as never]));
  stop = repeatForTenants('Tidying', 5, new LiveConfig({ tenants } as Config), log, work);
  return lines;
}

it('goes on past items that throw, and logs each of them once', async () => {
  const done: string[] = [];
  const lines = sweep((tenant) =>
    attemptEach(
      ['a', 'b', 'c'],
      (item) => ({ item }),
      async (item) => {
        if (tenant === 'first' && item !== 'c') throw new Error('torn');
        done.push(`${tenant} ${item}`);
      },
    ),
  );
  await eventually(() => done.length >= 12);
  expect(done.slice(8, 12)).toEqual(['first c', 'second a', 'second b', 'second c']);
  const error = expect.stringContaining('torn');
  expect(lines).toMatchObject(['a', 'b'].map((item) => ({ tenant: 'first', item, error })));
});

it('goes on past a tenant that hangs, and does not start it again', async () => {
  const hang = Promise.withResolvers<void>();
  const started: string[] = [];
  sweep(async (tenant) => {
    started.push(tenant);
    if (tenant === 'first') await hang.promise;
  });
  await eventually(() => started.length >= 3);
  hang.resolve();
  expect(started.slice(0, 3)).toEqual(['first', 'second', 'second']);
});
