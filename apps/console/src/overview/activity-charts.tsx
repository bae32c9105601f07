import type { Activity, Overview } from '@bx/contract';
import { BarChart, LineChart } from '@mantine/charts';
import { Center, ColorSwatch, Group, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useFormats } from '../locale/formats.js';
import { Panel } from '../ui/panel.js';

const HEIGHT = 168;
const HOUR_SECONDS = 3600;
const DAY_SECONDS = 86_400;

type Step = Activity & { label: string; other: number };

interface Chart {
  title: string;
  kind: 'bars' | 'lines';
  format: (value: number) => string;
  series: [name: Exclude<keyof Step, 'label'>, label: string, color: string][];
  isRate?: boolean;
}

export function ActivityCharts({
  overview: { series, stepSeconds },
}: {
  overview: Overview;
}): ReactNode {
  const { t } = useTranslation();
  const { count, compact, percent, duration, time } = useFormats();

  const precision: Intl.DateTimeFormatOptions = {
    ...(stepSeconds > HOUR_SECONDS && { month: 'short', day: 'numeric' }),
    ...(stepSeconds < DAY_SECONDS && { hour: '2-digit', minute: '2-digit' }),
    // The server's days are UTC's.
    ...(stepSeconds >= DAY_SECONDS && { timeZone: 'UTC' }),
  };
  const steps = series.map<Step>((step) => ({
    ...step,
    label: time(step.at, precision),
    other: step.runs - step.succeeded - step.failed,
  }));

  const charts: Chart[] = [
    {
      title: t('overview.runs'),
      kind: 'bars',
      format: count,
      series: [
        ['succeeded', t('status.succeeded'), 'blue.6'],
        ['failed', t('status.failed'), 'red.5'],
        ['other', t('overview.other'), 'gray.5'],
      ],
    },
    {
      title: t('overview.rates'),
      kind: 'lines',
      format: percent,
      isRate: true,
      series: [
        ['successRate', t('overview.success'), 'blue.6'],
        ['repairRate', t('overview.repair'), 'yellow.5'],
      ],
    },
    {
      title: t('common.tokens'),
      kind: 'bars',
      format: compact,
      series: [
        ['inputTokens', t('overview.in'), 'blue.6'],
        ['outputTokens', t('overview.out'), 'blue.3'],
      ],
    },
    {
      title: t('overview.denials'),
      kind: 'bars',
      format: count,
      series: [['denials', t('status.denied'), 'red.5']],
    },
    ...(['run', 'cell'] as const).map<Chart>((unit) => ({
      title: t(`overview.latency.${unit}`),
      kind: 'lines',
      format: duration,
      series: [
        [`${unit}P50Ms`, 'p50', 'blue.6'],
        [`${unit}P95Ms`, 'p95', 'yellow.5'],
      ],
    })),
  ];

  return (
    <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
      {charts.map((chart) => (
        <ChartPanel key={chart.title} steps={steps} {...chart} />
      ))}
    </SimpleGrid>
  );
}

function ChartPanel({
  title,
  kind,
  format,
  isRate,
  steps,
  ...chart
}: Chart & { steps: Step[] }): ReactNode {
  const { t } = useTranslation();
  const series = chart.series.map(([name, label, color]) => ({ name, label, color }));
  const isEmpty = steps.every((step) =>
    series.every(({ name }) => step[name] === (kind === 'bars' ? 0 : null)),
  );
  const shared = {
    h: HEIGHT,
    data: steps,
    dataKey: 'label',
    series,
    valueFormatter: format,
    tickLine: 'none',
    strokeDasharray: 0,
    gridColor: 'var(--line)',
    xAxisProps: { minTickGap: 28 },
    yAxisProps: {
      width: 'auto',
      interval: 0,
      allowDecimals: Boolean(isRate),
      domain: isRate ? [0, 1] : undefined,
    },
  } as const;

  const frame = { title, margin: { top: 8, left: 8, right: 4 } };

  const legend = (
    <Group gap="sm">
      {series.map(({ name, label, color }) => (
        <Group key={name} gap={5}>
          <ColorSwatch
            size={8}
            withShadow={false}
            color={`var(--mantine-color-${color.replace('.', '-')})`}
          />
          <Text size="xs" c="dimmed">
            {label}
          </Text>
        </Group>
      ))}
    </Group>
  );
  return (
    <Panel title={title} aside={legend}>
      {isEmpty && (
        <Center h={HEIGHT} c="dimmed">
          {t('overview.nothing')}
        </Center>
      )}
      {!isEmpty && kind === 'bars' && <BarChart {...shared} type="stacked" barChartProps={frame} />}
      {!isEmpty && kind === 'lines' && (
        <LineChart {...shared} curveType="linear" dotProps={{ r: 2 }} lineChartProps={frame} />
      )}
    </Panel>
  );
}
