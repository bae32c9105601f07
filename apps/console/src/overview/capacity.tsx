import type { Overview, Worker } from '@bx/contract';
import { Anchor } from '@mantine/core';
import { IconServerOff } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { Tag } from '../ui/status.js';
import { Mono } from '../ui/text.js';
import { FromNow } from '../ui/time.js';

export function Workers(): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  const [isolationName, limitsName] = [useTerm('isolation'), useTerm('limits')];
  const query = useQuery({
    queryKey: ['workers'],
    queryFn: () => client.workers(),
    refetchInterval: 30_000,
  });

  const columns: Column<Worker>[] = [
    { title: t('overview.worker'), cell: ({ id }) => <Mono>{id.slice(0, 8)}</Mono> },
    {
      title: t('overview.isolation'),
      grows: true,
      cell: ({ driver }) => isolationName(driver) ?? driver,
    },
    {
      title: t('overview.limits'),
      cell: ({ limits }) => (
        <Tag color={limits.startsWith('cgroup') ? 'green' : 'yellow'}>
          {limitsName(limits) ?? limits}
        </Tag>
      ),
    },
    { title: t('overview.sessions'), isNumber: true, cell: ({ sessions }) => count(sessions) },
  ];
  const empty = (
    <Empty
      icon={IconServerOff}
      title={t('overview.noWorkers')}
      hint={t('overview.noWorkersHint')}
    />
  );

  return (
    <Panel flush title={t('overview.workers')}>
      <Loaded query={query} empty={empty}>
        {(workers) => <DataTable label={t('overview.workers')} rows={workers} columns={columns} />}
      </Loaded>
    </Panel>
  );
}

export function Queue({ queue }: Pick<Overview, 'queue'>): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  const approvals = (
    <Anchor component={Link} to="/approvals">
      {count(queue.pendingApprovals)}
    </Anchor>
  );
  return (
    <Panel title={t('overview.queue')}>
      <Facts
        of={[
          [t('overview.queued'), count(queue.queued)],
          [t('overview.oldest'), queue.oldestQueuedAt && <FromNow at={queue.oldestQueuedAt} />],
          [t('overview.running'), count(queue.running)],
          [t('overview.pendingApprovals'), approvals],
        ]}
      />
    </Panel>
  );
}
