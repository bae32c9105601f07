export const REPEATS = ['hourly', 'daily', 'weekdays', 'weekly', 'monthly', 'monthEnd'] as const;

/** The timetables that have words. Any other stays a cron expression. */
export interface Timing {
  repeat: (typeof REPEATS)[number];
  /** As in 07:30. An hourly one uses only the minutes. */
  time: string;
  /** From 0, which is Sunday. */
  weekday: number;
  day: number;
}

export const USUAL_TIMING: Timing = { repeat: 'weekdays', time: '07:00', weekday: 1, day: 1 };

const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];

export function toCron({ repeat, time, weekday, day }: Timing): string {
  const [hour, minute] = time.split(':').map(Number);
  const rest = {
    hourly: '* * * *',
    daily: `${hour} * * *`,
    weekdays: `${hour} * * MON-FRI`,
    weekly: `${hour} * * ${WEEKDAYS[weekday]}`,
    monthly: `${hour} ${day} * *`,
    monthEnd: `${hour} L * *`,
  };
  return `${minute} ${rest[repeat]}`;
}

/** Words are given only if they lead back to the very same expression. */
export function toTiming(cron: string): Timing | undefined {
  const [minute = '', hour = '', day = '', , weekday = ''] = cron.split(' ');
  const parts = {
    time: `${(hour === '*' ? '' : hour).padStart(2, '0')}:${minute.padStart(2, '0')}`,
    weekday: Math.max(WEEKDAYS.indexOf(weekday), 0),
    day: Number(day) || 1,
  };
  return REPEATS.map((repeat) => ({ repeat, ...parts })).find((one) => toCron(one) === cron);
}

export function weekdayName(weekday: number, language: string): string {
  // 1 January 2023 was a Sunday.
  return new Date(2023, 0, 1 + weekday).toLocaleDateString(language, { weekday: 'long' });
}
