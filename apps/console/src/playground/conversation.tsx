import { Anchor, Group, Paper, Stack, Text } from '@mantine/core';
import { IconSparkles } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { submitOnce } from '../api/submit-once.js';
import { isOpen } from '../cells/progress.js';
import { CancelRun } from '../runs/run-actions.js';
import { RunTimeline } from '../runs/run-timeline.js';
import { useRun } from '../runs/use-run.js';
import { Empty, Loaded } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { Prose } from '../ui/text.js';
import { Composer } from './composer.js';
import type { Workspace } from './use-workspace.js';

/** The session's runs, oldest first, and a box for the next goal. */
export function Conversation({ workspace }: { workspace: Workspace }): ReactNode {
  const { t } = useTranslation();
  const { agent, sessionId, dryRun } = workspace;
  const runIds = useQuery({
    queryKey: ['conversation', sessionId],
    async queryFn() {
      const runs = sessionId ? await client.runs({ sessionId }) : [];
      return runs.map(({ id }) => id).reverse();
    },
  });

  async function ask(goal: string): Promise<void> {
    const wanted = { agent: agent.name, goal, sessionId, dryRun };
    const run = await submitOnce(wanted, (idempotencyKey) =>
      client.run(wanted, { wait: false, idempotencyKey }),
    );
    queries.setQueryData(['run', run.id], run);
    queries.setQueryData<string[]>(['conversation', run.sessionId], (ids = []) => [
      ...new Set([...ids, run.id]),
    ]);
    if (!sessionId) workspace.adopt(run.sessionId);
  }

  const empty = (
    <Empty
      icon={IconSparkles}
      title={t('playground.askEmpty', { agent: agent.name })}
      hint={t('playground.askEmptyHint')}
    />
  );
  return (
    <Stack gap="xl">
      <Loaded query={runIds} empty={empty}>
        {(ids) => ids.map((id) => <Turn key={id} runId={id} />)}
      </Loaded>
      <Composer
        label={t(runIds.data?.length ? 'run.followUp' : 'common.goal')}
        placeholder={t('playground.goalHint')}
        action={t('playground.send')}
        workspace={workspace}
        send={ask}
      />
    </Stack>
  );
}

function Turn({ runId }: { runId: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useRun(runId)}>
      {(run) => (
        <Stack>
          <Paper p="md" radius={8} bg="var(--mantine-color-blue-light)">
            <Group justify="space-between" mb={6} gap="xs">
              <Text fw={600}>{run.subject}</Text>
              <Group gap="sm">
                {run.dryRun && <Tag>{t('status.dry_run')}</Tag>}
                <span role="status">
                  <Status of={run.status} />
                </span>
                <Anchor component={Link} to={`/runs/${runId}`}>
                  {t('common.openRun')}
                </Anchor>
              </Group>
            </Group>
            <Prose>{run.goal}</Prose>
          </Paper>
          <RunTimeline run={run} />
          {isOpen(run.status) && (
            <Group justify="flex-end">
              <CancelRun id={runId} />
            </Group>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
