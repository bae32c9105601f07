import { describe, expect, it } from '@jest/globals';
import { Timetable } from './timetable.js';

const timetable = (cron: string, timezone = 'UTC') => new Timetable({ id: 'one', cron, timezone });

// Berlin skips 02:00 to 03:00 at 01:00Z on 28 March 2027, and repeats that hour at 01:00Z on 31 October.
const CASES = [
  ['0 7 * * MON', 'Asia/Shanghai', '01-01T00:00', '01-03T23:00 01-10T23:00'],
  ['0 7 1 1,7 *', 'America/New_York', '01-02T00:00', '07-01T11:00'],
  ['0 0 L * *', 'UTC', '01-31T00:00', '02-28T00:00 03-31T00:00'],
  ['30 2 * * *', 'Europe/Berlin', '03-27T00:00', '03-27T01:30 03-28T01:00 03-29T00:30'],
  ['0,30 2,3 * * *', 'Europe/Berlin', '03-28T00:00', '03-28T01:00 03-28T01:30 03-29T00:00'],
  ['30 2 * * *', 'Europe/Berlin', '10-30T12:00', '10-31T00:30 11-01T01:30'],
  ['*/20 2,3 * * *', 'Europe/Berlin', '10-31T00:30', '10-31T00:40 10-31T02:00'],
  ['30 * * * *', 'Europe/Berlin', '03-28T00:00', '03-28T00:30 03-28T01:30 03-28T02:30'],
  ['0 * * * *', 'Europe/Berlin', '10-30T23:30', '10-31T00:00 10-31T01:00 10-31T02:00'],
  ['30 * 1 5 *', 'Europe/Berlin', '01-01T00:00', '04-30T22:30 04-30T23:30'],
  ['0 0 * * *', 'America/Santiago', '09-04T12:00', '09-05T04:00 09-06T03:00'],
  ['15 2 * * *', 'Australia/Lord_Howe', '10-01T16:00', '10-02T15:30 10-03T15:15'],
  ['35 * * * *', 'Australia/Lord_Howe', '04-03T14:00', '04-03T14:35 04-03T15:05 04-03T16:05'],
];

describe('a timetable', () => {
  it.each(CASES)('has %s in %s due after %s at %s', (cron, zone, start, ticks) => {
    const table = timetable(cron, zone);
    let last = new Date(`2027-${start}Z`);
    for (const tick of ticks.split(' ').map((text) => new Date(`2027-${text}Z`))) {
      // Whenever it is asked between two ticks, the answer is the second.
      for (const share of [0, 0.02, 0.3, 0.6, 1]) {
        expect(table.after(new Date(+last + Math.floor((+tick - +last - 1) * share)))).toEqual(
          tick,
        );
      }
      last = tick;
    }
  });

  it('keeps the minute that H stands for', () => {
    const ticks = [1, 2, 3].map(() => +timetable('H H * * *').after(new Date(0)));
    expect(new Set(ticks).size).toBe(1);
  });

  it.each([
    '',
    '* * *',
    '61 * * * *',
    '0 0 30 2 *',
    '*/0 * * * *',
    '@never',
    'at nine on each day',
  ])('refuses the cron "%s"', (cron) =>
    expect(() => timetable(cron)).toThrow(/^cron is not valid/),
  );

  it.each(['', 'Mars/Olympus', 'local', 'Europe/Berlin\0'])('refuses the zone "%s"', (zone) => {
    expect(() => timetable('@daily', zone)).toThrow(/^timezone must/);
  });
});
