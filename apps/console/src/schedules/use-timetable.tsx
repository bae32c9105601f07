import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { REPEATS, type Timing, toCron, USUAL_TIMING, weekdayName } from './timing.js';

const OWN_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;
const ZONES = [...new Set([OWN_ZONE, 'UTC', ...Intl.supportedValuesOf('timeZone')])];

/** Every month has these. */
const DAYS = Array.from({ length: 28 }, (_, index) => String(index + 1));
const MINUTES = Array.from({ length: 60 }, (_, index) => String(index).padStart(2, '0'));

/** The fields that say when a schedule runs, and what they come to. */
export function useTimetable(): { fields: ReactNode; cron: string; timezone: string } {
  const { t, i18n } = useTranslation();
  const [timing, setTiming] = useState(USUAL_TIMING);
  const [written, setWritten] = useState<string>();
  const [timezone, setTimezone] = useState(OWN_ZONE);
  const repeat = written === undefined ? timing.repeat : 'cron';
  const change = (part: Partial<Timing>): void => setTiming({ ...timing, ...part });

  function choose(value: string): void {
    const chosen = REPEATS.find((one) => one === value);
    setWritten(chosen ? undefined : toCron(timing));
    if (chosen) change({ repeat: chosen, time: timing.time || USUAL_TIMING.time });
  }

  const fields = (
    <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
      <NativeSelect
        label={t('schedules.repeat')}
        value={repeat}
        onChange={({ target }) => choose(target.value)}
        data={[...REPEATS, 'cron' as const].map((value) => ({
          value,
          label: t(`schedules.repeats.${value}`),
        }))}
      />
      {repeat === 'weekly' && (
        <NativeSelect
          label={t('schedules.weekday')}
          value={timing.weekday}
          onChange={({ target }) => change({ weekday: Number(target.value) })}
          data={[1, 2, 3, 4, 5, 6, 0].map((day) => ({
            value: String(day),
            label: weekdayName(day, i18n.language),
          }))}
        />
      )}
      {repeat === 'monthly' && (
        <NativeSelect
          label={t('schedules.day')}
          value={timing.day}
          onChange={({ target }) => change({ day: Number(target.value) })}
          data={DAYS}
        />
      )}
      {repeat === 'hourly' && (
        <NativeSelect
          label={t('schedules.minute')}
          value={timing.time.slice(3)}
          onChange={({ target }) => change({ time: timing.time.slice(0, 3) + target.value })}
          data={MINUTES}
        />
      )}
      {repeat === 'cron' && (
        <TextInput
          required
          label={t('schedules.repeats.cron')}
          description={t('schedules.cronHint')}
          inputWrapperOrder={['label', 'input', 'description', 'error']}
          maxLength={200}
          value={written}
          onChange={({ target }) => setWritten(target.value)}
        />
      )}
      {repeat !== 'cron' && repeat !== 'hourly' && (
        <TextInput
          required
          type="time"
          label={t('schedules.time')}
          value={timing.time}
          onChange={({ target }) => change({ time: target.value })}
        />
      )}
      <NativeSelect
        label={t('schedules.timezone')}
        value={timezone}
        onChange={({ target }) => setTimezone(target.value)}
        data={ZONES}
      />
    </SimpleGrid>
  );
  return { fields, cron: written?.trim() ?? toCron(timing), timezone };
}
