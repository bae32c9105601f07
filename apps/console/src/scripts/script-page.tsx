import type { Script, ScriptParameter, ScriptSummary } from '@bx/contract';
import { Anchor, Button, Group, Stack, Text } from '@mantine/core';
import { IconCalendarPlus, IconPlayerPlay, IconTrash } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useNavigate, useParams } from 'react-router';
import { client } from '../api/client.js';
import { useUrlState } from '../api/use-url-state.js';
import { NewScheduleDialog } from '../schedules/new-schedule-dialog.js';
import { ScheduleTable, useSchedules } from '../schedules/schedule-table.js';
import { useMe } from '../sign-in/me.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Loaded, Problem } from '../ui/states.js';
import { Tag } from '../ui/status.js';
import { IdLink, Mono, Prose } from '../ui/text.js';
import { FromNow, Time } from '../ui/time.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { RunScriptDialog } from './run-script-dialog.js';
import { ScriptCode } from './script-code.js';
import { useScript } from './use-script.js';

export default function ScriptPage(): ReactNode {
  const { t } = useTranslation();
  const { name = '' } = useParams();
  const [{ version: wanted }] = useUrlState(['version']);
  const query = useScript(name, Number(wanted) || undefined);
  const versions = useQuery({
    queryKey: ['scripts', name, 'versions'],
    queryFn: () => client.scriptVersions(name),
  });
  const [known, all = []] = [query.data, versions.data];

  const isOutdated = all.some(({ version }) => known && version > known.version);
  const badge = known && (
    <Tag color={isOutdated ? 'yellow' : 'gray'}>
      {t(isOutdated ? 'scripts.earlierVersion' : 'scripts.numbered', { version: known.version })}
    </Tag>
  );
  return (
    <Page
      title={name}
      back={{ to: '/scripts', label: t('scripts.title') }}
      badge={badge}
      actions={known && <Actions script={known} owner={all.at(-1)?.subject} />}
    >
      <Loaded query={query}>
        {(script) => (
          <Columns
            side={
              <>
                <Details script={script} />
                <Panel title={t('scripts.versions')}>
                  <Loaded query={versions}>{() => <Versions all={all} shown={script} />}</Loaded>
                </Panel>
              </>
            }
          >
            <WithheldNote withheld={script.withheld} what="script" />
            {!script.withheld && script.description && (
              <Panel title={t('common.description')}>
                <Prose>{script.description}</Prose>
              </Panel>
            )}
            {script.parameters.length > 0 && <Parameters script={script} />}
            {!script.withheld && (
              <ScriptCode
                script={script}
                previous={all.find(({ version }) => version < script.version)?.version}
              />
            )}
            <Schedules name={script.name} />
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ script, owner }: { script: Script; owner?: string }): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const navigate = useNavigate();
  const [dialog, open] = useState<'run' | 'schedule'>();
  const { name, withheld } = script;

  async function remove(): Promise<void> {
    await client.deleteScript(name);
    await navigate('/scripts');
  }
  return (
    <>
      {(owner === me.subject || me.can.administer) && (
        <ConfirmButton
          label={t('common.delete')}
          question={t('scripts.deleteQuestion', { name })}
          leftSection={<IconTrash size={16} />}
          color="red"
          act={remove}
        >
          <Text>{t('scripts.deleteEffect')}</Text>
        </ConfirmButton>
      )}
      {!withheld && (
        <>
          <Button
            variant="default"
            leftSection={<IconCalendarPlus size={16} />}
            onClick={() => open('schedule')}
          >
            {t('scripts.schedule')}
          </Button>
          <Button leftSection={<IconPlayerPlay size={16} />} onClick={() => open('run')}>
            {t('scripts.run')}
          </Button>
        </>
      )}
      {dialog === 'run' && <RunScriptDialog script={script} onClose={() => open(undefined)} />}
      {dialog === 'schedule' && (
        <NewScheduleDialog script={script} onClose={() => open(undefined)} />
      )}
    </>
  );
}

function Details({ script }: { script: Script }): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const { agent, subject, createdAt, runId, operations } = script;
  const mayOpenRun = subject === me.subject || me.can.audit;
  const calls = operations.map((name) => (
    <div key={name}>
      <Mono>{name}</Mono>
    </div>
  ));
  return (
    <Panel title={t('common.details')}>
      <Facts
        of={[
          [t('common.agent'), agent],
          [t('scripts.savedBy'), subject],
          [t('scripts.savedAt'), <Time at={createdAt} />],
          [
            t('scripts.fromRun'),
            runId && mayOpenRun && <IdLink id={runId} to={`/runs/${runId}`} />,
          ],
          [t('scripts.mayCall'), calls.length > 0 && calls],
        ]}
      />
    </Panel>
  );
}

function Versions({ all, shown }: { all: ScriptSummary[]; shown: Script }): ReactNode {
  const { t } = useTranslation();
  return (
    <Stack gap="xs" mah="16rem" style={{ overflowY: 'auto' }} p={2} m={-2}>
      {all.map(({ version, subject, createdAt }) => (
        <Group key={version} justify="space-between" gap="xs">
          <Anchor
            component={Link}
            to={`?version=${version}`}
            fw={version === shown.version ? 600 : undefined}
            aria-current={version === shown.version}
          >
            {t('scripts.numbered', { version })}
          </Anchor>
          <Text c="dimmed">
            {subject} · <FromNow at={createdAt} />
          </Text>
        </Group>
      ))}
    </Stack>
  );
}

function Parameters({ script }: { script: Script }): ReactNode {
  const { t } = useTranslation();
  const defaultOf = ({ default: value }: ScriptParameter): ReactNode => {
    if (script.withheld) return t('withheld.text');
    if (value === undefined) return <Tag color="blue">{t('catalog.required')}</Tag>;
    return <Mono>{revealHidden(JSON.stringify(value))}</Mono>;
  };
  const columns: Column<ScriptParameter>[] = [
    { title: t('common.name'), cell: ({ name }) => <Mono>{name}</Mono> },
    { title: t('catalog.type'), cell: ({ type }) => t(`scripts.types.${type}`) },
    { title: t('scripts.default'), cell: defaultOf },
    { title: t('common.description'), grows: true, cell: ({ description }) => description },
  ];
  return (
    <Panel flush title={t('common.parameters')}>
      <DataTable label={t('common.parameters')} rows={script.parameters} columns={columns} />
    </Panel>
  );
}

function Schedules({ name }: { name: string }): ReactNode {
  const { t } = useTranslation();
  const { data = [], error, refetch } = useSchedules();
  const own = data.filter(({ script }) => script === name);
  if (own.length === 0) return <Problem error={error} retry={refetch} />;
  return (
    <Panel flush title={t('schedules.title')}>
      <ScheduleTable schedules={own} />
    </Panel>
  );
}
