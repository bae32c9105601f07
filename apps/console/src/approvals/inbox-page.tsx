import type { Approval } from '@bx/contract';
import { Anchor, Group, SegmentedControl, Stack, Text } from '@mantine/core';
import { IconInbox } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { useMe } from '../sign-in/me.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded, LoadMore } from '../ui/states.js';
import { Tag } from '../ui/status.js';
import { FromNow } from '../ui/time.js';
import classes from './approvals.module.css';
import { Questions } from './questions.js';
import { RequestStatus } from './request-status.js';
import { requestTitle } from './request-title.js';

/** The longest waiting come first, and in the history the latest. */
const VIEWS = { pending: { status: 'pending' }, all: { order: 'newest' } } as const;

export default function InboxPage(): ReactNode {
  const { t } = useTranslation();
  const [state, change] = useUrlState(['view']);
  const view = state.view === 'all' ? 'all' : 'pending';
  const pages = usePages(
    ['approvals', view],
    (page) => client.approvalsPage({ ...page, ...VIEWS[view], brief: 'true' }),
    { refetchInterval: 5000 },
  );
  const questions = usePages(['questions'], (page) => client.requestsPage(page), {
    refetchInterval: 5000,
  });
  const hasOnlyQuestions =
    view === 'pending' && !!questions.data?.length && pages.data?.length === 0;

  const views = (
    <SegmentedControl
      aria-label={t('approvals.view')}
      value={view}
      onChange={(next) => change({ view: next === 'all' ? next : undefined })}
      data={[
        { value: 'pending', label: t('approvals.pending') },
        { value: 'all', label: t('approvals.all') },
      ]}
    />
  );
  const empty = (
    <Empty icon={IconInbox} title={t(`approvals.empty.${view}`)} hint={t('approvals.emptyHint')} />
  );

  return (
    <Page title={t('approvals.title')} lead={t('approvals.lead')} actions={views}>
      {view === 'pending' && <Questions pages={questions} />}
      {!hasOnlyQuestions && (
        <Panel flush>
          <Loaded query={pages} empty={empty}>
            {(requests) => (
              <ul className={classes.inbox}>
                {requests.map((request) => (
                  <Request key={request.id} request={request} />
                ))}
              </ul>
            )}
          </Loaded>
          <LoadMore pages={pages} />
        </Panel>
      )}
    </Page>
  );
}

function Request({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { id, subject, agent, goal, changeCount, createdAt } = request;
  const isMine = useMe().subject === subject;

  return (
    <li>
      <Stack gap={3} flex="1 1 16rem" miw={0}>
        <Anchor component={Link} to={`/approvals/${id}`} fw={600} truncate>
          {requestTitle(request)}
        </Anchor>
        {goal && !request.withheld?.parts.includes('goal') && (
          <Text truncate>{goal.slice(0, 300)}</Text>
        )}
        <Text size="xs" c="dimmed">
          {t('approvals.askedBy', { subject, agent })} · <FromNow at={createdAt} />
        </Text>
      </Stack>
      <Group gap={6}>
        {isMine && <Tag>{t('approvals.yours')}</Tag>}
        <Tag>{t('cell.writes', { count: changeCount })}</Tag>
        <RequestStatus request={request} />
      </Group>
    </li>
  );
}
