import { useTranslation } from 'react-i18next';

const NOTHING = '–';

const SPANS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

type Measure = (value: number | null | undefined) => string;

export interface Formats {
  count: Measure;
  compact: Measure;
  percent: Measure;
  duration: Measure;
  bytes: Measure;
  time: (iso: string, options: Intl.DateTimeFormatOptions) => string;
  fromNow: (iso: string) => string;
}

export function useFormats(): Formats {
  const { language } = useTranslation().i18n;

  const number = (options?: Intl.NumberFormatOptions): Measure => {
    return (value) => value?.toLocaleString(language, options) ?? NOTHING;
  };
  const inUnit = (unit: string, value: number): string =>
    number({ style: 'unit', unit, maximumFractionDigits: 1 })(value);

  return {
    count: number(),
    compact: number({ notation: 'compact', maximumFractionDigits: 1 }),
    percent: number({ style: 'percent', maximumFractionDigits: 1 }),
    duration(ms) {
      if (typeof ms !== 'number') return NOTHING;
      const span = SPANS.find(([, size]) => ms >= size);
      return span ? inUnit(span[0], ms / span[1]) : inUnit('millisecond', Math.round(ms));
    },
    bytes(size) {
      if (typeof size !== 'number') return NOTHING;
      if (size < 1000) return `${size} B`;
      return size < 1e6 ? inUnit('kilobyte', size / 1000) : inUnit('megabyte', size / 1e6);
    },
    time: (iso, options) =>
      new Date(iso).toLocaleString(language, { hourCycle: 'h23', ...options }),
    fromNow(iso) {
      const ms = Date.parse(iso) - Date.now();
      const [unit, size] = SPANS.find((span) => Math.abs(ms) >= span[1]) ?? SPANS[3];
      const words = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
      return words.format(Math.round(ms / size), unit);
    },
  };
}
