import type { RunSummary, Status as RunStatus } from '@bx/contract';
import { Anchor, Button, NativeSelect } from '@mantine/core';
import { IconActivity, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { useAgents } from '../catalog/directory.js';
import { useFormats } from '../locale/formats.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Page } from '../ui/page.js';
import { Panel, Toolbar } from '../ui/panel.js';
import { EmptyList, Loaded, LoadMore } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { StatusFilter } from '../ui/status-filter.js';
import { Time } from '../ui/time.js';

const STATUSES: RunStatus[] = [
  'running',
  'waiting_approval',
  'waiting_input',
  'in_doubt',
  'succeeded',
  'failed',
  'cancelled',
  'queued',
];

export default function RunsPage(): ReactNode {
  const { t } = useTranslation();
  const { count, duration } = useFormats();
  const [{ agent, status: wanted }, change] = useUrlState(['agent', 'status']);
  const status = STATUSES.find((known) => known === wanted);
  const agents = useAgents().data ?? [];
  const pages = usePages(
    ['runs', { agent, status }],
    (page) => client.runsPage({ ...page, agent, status }),
    { refetchInterval: 10_000 },
  );

  const columns: Column<RunSummary>[] = [
    {
      title: t('common.goal'),
      grows: true,
      cell: ({ id, goal, withheld }) => (
        <Anchor component={Link} to={`/runs/${id}`} lineClamp={1}>
          {withheld ? `${t('withheld.text')} (${id.slice(0, 8)})` : goal.slice(0, 300) || id}
        </Anchor>
      ),
    },
    { title: t('common.status'), cell: (run) => <Status of={run.status} /> },
    { title: t('common.person'), cell: (run) => run.subject },
    { title: t('common.agent'), cell: (run) => run.agent },
    {
      title: t('common.tokens'),
      isNumber: true,
      cell: ({ usage }) => count(usage.inputTokens + usage.outputTokens),
    },
    {
      title: t('common.duration'),
      isNumber: true,
      cell: ({ createdAt, endedAt }) =>
        duration(endedAt ? Date.parse(endedAt) - Date.parse(createdAt) : null),
    },
    { title: t('common.started'), cell: (run) => <Time at={run.createdAt} /> },
  ];
  const newRun = (
    <Button component={Link} to="/playground" leftSection={<IconPlus size={16} />}>
      {t('runs.new')}
    </Button>
  );
  const statuses = STATUSES.map((value) => ({ value, label: t(`status.${value}`) }));
  const empty = <EmptyList of="runs" icon={IconActivity} isFiltered={Boolean(agent || status)} />;

  return (
    <Page title={t('runs.title')} lead={t('runs.lead')} actions={newRun}>
      <Panel flush>
        <Toolbar>
          <StatusFilter value={status} choices={statuses} change={change} />
          <NativeSelect
            aria-label={t('common.agent')}
            value={agent ?? ''}
            onChange={({ target }) => change({ agent: target.value })}
            data={[{ value: '', label: t('common.anyAgent') }, ...agents.map(({ name }) => name)]}
          />
        </Toolbar>
        <Loaded query={pages} empty={empty}>
          {(runs) => <DataTable label={t('runs.title')} rows={runs} columns={columns} />}
        </Loaded>
        <LoadMore pages={pages} />
      </Panel>
    </Page>
  );
}
