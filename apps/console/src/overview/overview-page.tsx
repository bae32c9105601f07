import '@mantine/charts/styles.layer.css';
import type { Activity, OverviewQuery } from '@bx/contract';
import { SegmentedControl, SimpleGrid, Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useUrlState } from '../api/use-url-state.js';
import { useFormats } from '../locale/formats.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { ActivityCharts } from './activity-charts.js';
import { Queue, Workers } from './capacity.js';

const RANGES: OverviewQuery['range'][] = ['1h', '24h', '7d', '30d'];

export default function OverviewPage(): ReactNode {
  const { t } = useTranslation();
  const [state, change] = useUrlState(['range']);
  const range = RANGES.find((known) => known === state.range) ?? '24h';
  const query = useQuery({
    queryKey: ['overview', range],
    queryFn: () => client.overview({ range }),
    placeholderData: keepPreviousData,
    refetchInterval: 30_000,
  });

  const ranges = (
    <SegmentedControl
      aria-label={t('overview.range')}
      value={range}
      onChange={(next) => change({ range: next })}
      data={RANGES.map((value) => ({ value, label: t(`overview.ranges.${value}`) }))}
    />
  );
  return (
    <Page title={t('overview.title')} lead={t('overview.lead')} actions={ranges}>
      <Loaded query={query}>
        {(overview) => (
          <>
            <Totals totals={overview.totals} />
            <ActivityCharts overview={overview} />
            <Columns side={<Queue queue={overview.queue} />}>
              <Workers />
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ totals }: { totals: Activity }): ReactNode {
  const { t } = useTranslation();
  const { count, compact, percent, duration } = useFormats();
  const { succeeded, failed, repaired, neededRepair, inputTokens, outputTokens } = totals;

  const figures = [
    [t('overview.runs'), count(totals.runs), t('overview.cells', { count: totals.cells })],
    [
      t('overview.successRate'),
      percent(totals.successRate),
      t('overview.ofEnded', { part: succeeded, all: succeeded + failed }),
    ],
    [
      t('overview.repairRate'),
      percent(totals.repairRate),
      t('overview.ofFailing', { part: repaired, all: neededRepair }),
    ],
    [
      t('common.tokens'),
      compact(inputTokens + outputTokens),
      t('overview.output', { tokens: compact(outputTokens) }),
    ],
    [t('overview.denials'), count(totals.denials), t('overview.denialsHint')],
    [
      t('overview.median'),
      duration(totals.runP50Ms),
      t('overview.p95Is', { time: duration(totals.runP95Ms) }),
    ],
  ];
  return (
    <SimpleGrid cols={{ base: 2, xs: 3, lg: 6 }}>
      {figures.map(([label, value, note]) => (
        <Panel key={label}>
          <Text c="dimmed">{label}</Text>
          <Text fz={26} fw={600} lts={-0.5}>
            {value}
          </Text>
          <Text size="xs" c="dimmed">
            {note}
          </Text>
        </Panel>
      ))}
    </SimpleGrid>
  );
}
