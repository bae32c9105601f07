import type { Cell, RunSummary, Session } from '@bx/contract';
import { Alert, Anchor, Button, Group, Stack, Text } from '@mantine/core';
import { IconCode, IconPlayerStop, IconTerminal2 } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useParams } from 'react-router';
import { client } from '../api/client.js';
import { hasCode, queries } from '../api/queries.js';
import { type Pages, usePages } from '../api/use-pages.js';
import { AuditButton } from '../audit/audit-button.js';
import { CellCard } from '../cells/cell-card.js';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { useMe } from '../sign-in/me.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Empty, Loaded, LoadMore, Problem } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { Mono } from '../ui/text.js';
import { Time } from '../ui/time.js';
import { ForkButton } from './fork-button.js';
import { SessionStatus } from './session-status.js';
import { useSession } from './use-session.js';

export default function SessionPage(): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const endReason = useTerm('sessionEnds');
  const { id = '' } = useParams();
  const query = useSession(id);
  const known = query.data;
  const isActive = known?.status === 'active';
  const refreshing = { refetchInterval: isActive && 10_000 };
  const runs = usePages(
    ['runs', { sessionId: id }],
    (page) => client.runsPage({ ...page, sessionId: id }),
    refreshing,
  );
  const cells = usePages(['cells', id], (page) => client.cellsPage(id, page), refreshing);

  const mayGoOn = isActive && known.subject === me.subject;
  // A fork of a dry run goes on as one, so that nobody sends by surprise what they only tried.
  const viewOf = (cell?: Cell): string => {
    const run = runs.data?.find((one) => one.id === cell?.runId);
    const isDry = run?.dryRun ?? cell?.changes.some(({ status }) => status === 'dry_run');
    return `${cell && !cell.runId ? '&mode=code' : ''}${isDry ? '&dry=yes' : ''}`;
  };
  const lastView = viewOf(cells.data?.at(-1));

  const actions = (
    <>
      <AuditButton filter={{ sessionId: id }} />
      {isActive && (mayGoOn || me.can.administer) && <EndSession id={id} />}
      {mayGoOn && (
        <>
          <ForkButton sessionId={id} view={lastView} />
          <Button
            component={Link}
            to={`/playground?session=${id}${lastView}`}
            leftSection={<IconTerminal2 size={16} />}
          >
            {t('sessions.reopen')}
          </Button>
        </>
      )}
    </>
  );
  const cardOf = (cell: Cell, place: number): ReactNode => (
    <CellCard
      key={cell.id}
      cell={cell}
      title={t('cell.numbered', { number: place + 1 })}
      actions={
        mayGoOn &&
        cell.status === 'succeeded' && (
          <ForkButton sessionId={id} cellId={cell.id} view={viewOf(cell)} />
        )
      }
    />
  );
  const noCells = (
    <Panel>
      <Empty icon={IconCode} title={t('sessions.noCells')} />
    </Panel>
  );

  return (
    <Page
      title={t('sessions.one', { id: id.slice(0, 8) })}
      back={{ to: '/sessions', label: t('sessions.title') }}
      badge={known && <SessionStatus of={known} />}
      actions={known && actions}
    >
      <Loaded query={query}>
        {(session) => (
          <Columns side={<Details session={session} />}>
            {session.endReason && (
              <Alert role="note">{endReason(session.endReason) ?? session.endReason}</Alert>
            )}
            <Runs pages={runs} />
            <Loaded query={cells} empty={noCells}>
              {(all) => all.map(cardOf)}
            </Loaded>
            <LoadMore pages={cells} />
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}

function EndSession({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  async function end(): Promise<void> {
    await client.endSession(id);
    await queries.invalidateQueries({ queryKey: ['session', id] });
  }
  return (
    <ConfirmButton
      label={t('playground.endSession')}
      question={t('playground.endQuestion')}
      leftSection={<IconPlayerStop size={16} />}
      color="red"
      act={end}
    >
      <Text>{t('playground.endEffect')}</Text>
    </ConfirmButton>
  );
}

function Runs({ pages }: { pages: Pages<RunSummary> }): ReactNode {
  const { t } = useTranslation();
  if (pages.data?.length === 0) return null;

  const columns: Column<RunSummary>[] = [
    {
      title: t('common.goal'),
      grows: true,
      cell: ({ id, goal, withheld }) => (
        <Anchor component={Link} to={`/runs/${id}`} lineClamp={1}>
          {withheld ? t('withheld.text') : revealHidden(goal.slice(0, 300)) || id}
        </Anchor>
      ),
    },
    { title: t('common.status'), cell: ({ status }) => <Status of={status} /> },
    { title: t('common.started'), cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  return (
    <Panel flush title={t('runs.title')}>
      <Loaded query={pages}>
        {(runs) => <DataTable label={t('runs.title')} rows={runs} columns={columns} />}
      </Loaded>
      <LoadMore pages={pages} />
    </Panel>
  );
}

function Details({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation();
  const { bytes } = useFormats();
  const { id, subject, onBehalfOf, agent, createdAt } = session;
  const files = useQuery({ queryKey: ['session-files', id], queryFn: () => client.files(id) });

  return (
    <>
      <Panel title={t('common.details')}>
        <Facts
          of={[
            [t('common.person'), subject],
            [t('audit.filter.onBehalfOf'), onBehalfOf],
            [t('common.agent'), agent],
            [t('common.started'), <Time at={createdAt} />],
          ]}
        />
      </Panel>
      {!hasCode(files.error, 'withheld') && <Problem error={files.error} retry={files.refetch} />}
      {files.data && files.data.length > 0 && (
        <Panel title={t('run.files')}>
          <Stack gap="xs">
            {files.data.map(({ name, size }) => (
              <Group key={name} justify="space-between" style={{ overflowWrap: 'anywhere' }}>
                <Mono>{revealHidden(name)}</Mono>
                <Text c="dimmed">{bytes(size)}</Text>
              </Group>
            ))}
          </Stack>
        </Panel>
      )}
    </>
  );
}
