import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Mono } from '../ui/text.js';
import { toTiming, weekdayName } from './timing.js';

export function When({ cron }: { cron: string }): ReactNode {
  const { t, i18n } = useTranslation();
  const timing = toTiming(cron);
  if (!timing) return <Mono>{cron}</Mono>;
  const { repeat, time, day } = timing;
  const weekday = weekdayName(timing.weekday, i18n.language);
  return t(`schedules.when.${repeat}`, { time, minute: time.slice(3), weekday, day });
}
