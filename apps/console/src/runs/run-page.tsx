import type { Run } from '@bx/contract';
import { Anchor, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useParams } from 'react-router';
import { ArtifactLink } from '../cells/artifact-link.js';
import { useFormats } from '../locale/formats.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { IdLink, Mono, Prose } from '../ui/text.js';
import { Time } from '../ui/time.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { RunActions } from './run-actions.js';
import { RunTimeline } from './run-timeline.js';
import { useRun } from './use-run.js';

export default function RunPage(): ReactNode {
  const { t } = useTranslation();
  const { id = '' } = useParams();
  const query = useRun(id);
  const known = query.data;

  const badge = known && (
    <Group gap={6} role="status">
      <Status of={known.status} />
      {known.script && <Tag>{t('run.savedScript')}</Tag>}
      {known.dryRun && <Tag>{t('status.dry_run')}</Tag>}
    </Group>
  );
  return (
    <Page
      title={t('run.title', { id: id.slice(0, 8) })}
      back={{ to: '/runs', label: t('runs.title') }}
      badge={badge}
      actions={known && <RunActions key={id} run={known} />}
    >
      <Loaded query={query}>
        {(run) => (
          <Columns side={<Details run={run} />}>
            {run.withheld ? (
              <WithheldNote withheld={run.withheld} what="run" />
            ) : (
              <Panel title={t('common.goal')}>
                <Prose>{run.goal}</Prose>
              </Panel>
            )}
            <RunTimeline key={id} run={run} />
          </Columns>
        )}
      </Loaded>
    </Page>
  );
}

function Details({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  const { count, duration, bytes } = useFormats();
  const { sessionId, scheduleId, createdAt, endedAt, parent, script, usage, artifacts } = run;
  const parentLink = parent && (
    <IdLink
      id={parent.runId ?? parent.cellId}
      to={parent.runId ? `/runs/${parent.runId}?cell=${parent.cellId}` : `/cells/${parent.cellId}`}
    />
  );
  const scriptLink = script && (
    <Anchor component={Link} to={`/scripts/${script.name}?version=${script.version}`}>
      <Mono>{`${script.name} v${script.version}`}</Mono>
    </Anchor>
  );

  return (
    <>
      <Panel title={t('common.details')}>
        <Facts
          of={[
            [t('common.person'), run.subject],
            [t('audit.filter.onBehalfOf'), run.onBehalfOf],
            [t('common.agent'), run.agent],
            [t('run.script'), scriptLink],
            [
              t('run.schedule'),
              scheduleId && <IdLink id={scheduleId} to={`/schedules/${scheduleId}`} />,
            ],
            [t('playground.session'), <IdLink id={sessionId} to={`/sessions/${sessionId}`} />],
            [t('run.startedBy'), parentLink],
            [t('common.started'), <Time at={createdAt} />],
            [
              t('common.duration'),
              endedAt && duration(Date.parse(endedAt) - Date.parse(createdAt)),
            ],
            [t('run.turns'), count(run.steps)],
            [t('common.inputTokens'), count(usage.inputTokens)],
            [t('run.cachedTokens'), usage.cachedInputTokens && count(usage.cachedInputTokens)],
            [t('common.outputTokens'), count(usage.outputTokens)],
            [t('run.cost'), usage.cost?.toPrecision(3)],
          ]}
        />
      </Panel>
      {artifacts.length > 0 && (
        <Panel title={t('run.files')}>
          <Stack gap="xs">
            {artifacts.map(({ id, name, size }) => (
              <Group key={id} justify="space-between" wrap="nowrap">
                <ArtifactLink artifact={{ id, name }}>{name}</ArtifactLink>
                <Text c="dimmed" textWrap="nowrap">
                  {bytes(size)}
                </Text>
              </Group>
            ))}
          </Stack>
        </Panel>
      )}
    </>
  );
}
