import type { Session } from '@bx/contract';
import { Anchor, Button, Checkbox } from '@mantine/core';
import { IconPlus, IconStack2 } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { useMe } from '../sign-in/me.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Page } from '../ui/page.js';
import { Panel, Toolbar } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { EmptyList, Loaded, LoadMore } from '../ui/states.js';
import { StatusFilter } from '../ui/status-filter.js';
import { Time } from '../ui/time.js';
import { undoTargetIn } from '../undo/undo-target.js';
import { SessionStatus } from './session-status.js';

const STATUSES = ['active', 'ended'] as const;

export default function SessionsPage(): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const [{ status: wanted, mine }, change] = useUrlState(['status', 'mine']);
  const status = STATUSES.find((known) => known === wanted);
  const filter = { status, subject: mine && me.subject };
  const pages = usePages(['sessions', filter], (page) =>
    client.sessionsPage({ ...page, ...filter, titles: true, subagents: false }),
  );

  function titleOf({ id, title, withheld }: Session): string {
    if (!title) return `${t(withheld ? 'withheld.text' : 'sessions.untitled')} (${id.slice(0, 8)})`;
    const undone = undoTargetIn(title);
    return undone
      ? `${t(`undo.action.${undone.kind}`)} ${undone.id.slice(0, 8)}`
      : revealHidden(title);
  }
  const columns: Column<Session>[] = [
    {
      title: t('sessions.beganWith'),
      grows: true,
      cell: (session) => (
        <Anchor component={Link} to={`/sessions/${session.id}`} lineClamp={1}>
          {titleOf(session)}
        </Anchor>
      ),
    },
    { title: t('common.status'), cell: (session) => <SessionStatus of={session} /> },
    { title: t('common.person'), cell: ({ subject }) => subject },
    { title: t('common.agent'), cell: ({ agent }) => agent },
    { title: t('common.started'), cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  const newSession = (
    <Button component={Link} to="/playground" leftSection={<IconPlus size={16} />}>
      {t('playground.newSession')}
    </Button>
  );
  const statuses = STATUSES.map((value) => ({ value, label: t(`sessions.${value}`) }));
  const empty = <EmptyList of="sessions" icon={IconStack2} isFiltered={Boolean(status || mine)} />;

  return (
    <Page title={t('sessions.title')} lead={t('sessions.lead')} actions={newSession}>
      <Panel flush>
        <Toolbar>
          <StatusFilter value={status} choices={statuses} change={change} />
          {me.can.audit && (
            <Checkbox
              mb={8}
              label={t('sessions.onlyMine')}
              checked={Boolean(mine)}
              onChange={({ target }) => change({ mine: target.checked ? 'yes' : undefined })}
            />
          )}
        </Toolbar>
        <Loaded query={pages} empty={empty}>
          {(rows) => <DataTable label={t('sessions.title')} rows={rows} columns={columns} />}
        </Loaded>
        <LoadMore pages={pages} />
      </Panel>
    </Page>
  );
}
