import type { Tick } from '@bx/contract';
import { IconHistory } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded, LoadMore } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { IdLink } from '../ui/text.js';
import { Time } from '../ui/time.js';

export function ScheduleHistory({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const pages = usePages(
    ['schedules', id, 'history'],
    (page) => client.scheduleHistoryPage(id, page),
    { refetchInterval: 3000 },
  );

  const columns: Column<Tick>[] = [
    { title: t('audit.time'), cell: ({ dueAt, at }) => <Time at={dueAt ?? at} /> },
    {
      title: t('common.outcome'),
      cell: ({ outcome, status }) =>
        outcome === 'started' ? (
          status && <Status of={status} />
        ) : (
          <Tag color="yellow">{t('schedules.skipped')}</Tag>
        ),
    },
    {
      title: t('common.run'),
      cell: ({ runId }) => runId && <IdLink id={runId} to={`/runs/${runId}`} />,
    },
    {
      title: t('catalog.why'),
      grows: true,
      cell: ({ outcome, dueAt }) => t(`schedules.ticks.${dueAt ? outcome : 'byHand'}`),
    },
  ];
  return (
    <Panel flush title={t('schedules.history')}>
      <Loaded query={pages} empty={<Empty icon={IconHistory} title={t('schedules.noHistory')} />}>
        {(ticks) => <DataTable label={t('schedules.history')} rows={ticks} columns={columns} />}
      </Loaded>
      <LoadMore pages={pages} />
    </Panel>
  );
}
