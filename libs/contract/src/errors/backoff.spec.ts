import { afterEach, expect, it, jest } from '@jest/globals';
import { backoffMs, readRetryAfter, retrying } from './backoff.js';

afterEach(() => void jest.restoreAllMocks());

it.each([
  [{ firstMs: 100, maxMs: 500 }, [100, 200, 400, 500]],
  [{ stepsMs: [10, 70] }, [10, 70, 70, 70]],
  [{ firstMs: 100, maxMs: 200, jitter: 1 }, [150, 300, 300, 300]],
])('waits by the rule %j', (rule, waits) => {
  jest.spyOn(Math, 'random').mockReturnValue(0.5);
  expect([0, 1, 2, 5000].map((retries) => backoffMs(rule, retries))).toEqual(waits);
});

it('tries again until an error is turned down', async () => {
  const errors = ['passing', 'passing', 'lasting', 'never reached'].map((text) => new Error(text));
  const tried = retrying(
    { stepsMs: [1] },
    (error) => (error as Error).message === 'passing',
    () => Promise.reject(errors.shift() as Error),
  );
  await expect(tried).rejects.toThrow('lasting');
});

it.each([
  ['2', 2000],
  ['0.25', 250],
  ['Thu, 01 Jan 1970 00:01:00 GMT', 50_000],
  ['Thu, 01 Jan 1970 00:00:01 GMT', 0],
  ['1800000000', undefined],
  ['soon', undefined],
  [null, undefined],
])('reads Retry-After: %s', (header, ms) => {
  jest.spyOn(Date, 'now').mockReturnValue(10_000);
  expect(readRetryAfter(header)).toBe(ms);
});
