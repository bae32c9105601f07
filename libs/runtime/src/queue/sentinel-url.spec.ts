import { expect, it } from '@jest/globals';
import { sentinelOptions } from './sentinel-url.js';

it.each(['redis://cache:6379', 'rediss://cache', '/run/redis.sock'])('leaves %s alone', (url) => {
  expect(sentinelOptions(url)).toBeUndefined();
});

it('reads every part', () => {
  const url = 'rediss+sentinel://bx:p%40ss@one,two:5000,[::1]:5001/main/3?sentinelPassword=a+b%26';
  expect(sentinelOptions(url)).toMatchObject({
    sentinels: [
      { host: 'one', port: 26_379 },
      { host: 'two', port: 5000 },
      { host: '::1', port: 5001 },
    ],
    name: 'main',
    username: 'bx',
    password: 'p@ss',
    db: 3,
    sentinelPassword: 'a+b&',
    tls: {},
    sentinelTLS: {},
  });
});

it.each([
  ':secret@one',
  ':secret@one,/main',
  'secret@one/main',
  ':secret%@one/main',
  ':secret@one:99999/main',
  'one/main?password=secret',
])('refuses %s without quoting it', (rest) => {
  expect(() => sentinelOptions(`redis+sentinel://${rest}`)).toThrow(
    /^(?!.*secret).*must have the form/,
  );
});
