import { expect, it } from '@jest/globals';
import { toCron, toTiming, USUAL_TIMING, weekdayName } from './timing.js';

it.each([
  ['5 * * * *', { repeat: 'hourly', time: '00:05' }],
  ['0 0 * * *', { repeat: 'daily', time: '00:00' }],
  ['30 7 * * MON-FRI', { repeat: 'weekdays', time: '07:30' }],
  ['9 18 * * SUN', { repeat: 'weekly', time: '18:09', weekday: 0 }],
  ['0 7 15 * *', { repeat: 'monthly', time: '07:00', day: 15 }],
  ['59 23 L * *', { repeat: 'monthEnd', time: '23:59' }],
] as const)('has words for %s', (cron, timing) => {
  expect(toCron({ ...USUAL_TIMING, ...timing })).toBe(cron);
  expect(toTiming(cron)).toMatchObject(timing);
});

it.each(['*/5 * * * *', '0 7,19 * * *', '0 7 1 1 *', '0 7 1 * MON', '0 0 7 * * *', '@daily'])(
  'has none for %s',
  (cron) => expect(toTiming(cron)).toBeUndefined(),
);

it('counts weekdays from Sunday', () => {
  expect([weekdayName(0, 'en'), weekdayName(1, 'zh-CN')]).toEqual(['Sunday', '星期一']);
});
