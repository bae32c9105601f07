import type { Agent } from '@bx/contract';
import { Button, Group, NativeSelect, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { FormDialog } from '../ui/dialog.js';
import { Panel } from '../ui/panel.js';
import { Mono } from '../ui/text.js';
import type { Workspace } from './use-workspace.js';

export function SessionPanel({
  agents,
  workspace,
}: {
  agents: Agent[];
  workspace: Workspace;
}): ReactNode {
  const { t } = useTranslation();
  const { agent, sessionId, session, startOver } = workspace;
  const [isEnding, setEnding] = useState(false);
  const end = useMutation({
    mutationFn: (id: string) => client.endSession(id),
    onSuccess() {
      setEnding(false);
      void queries.invalidateQueries({ queryKey: ['session'] });
    },
  });

  return (
    <Panel
      title={t('playground.session')}
      aside={sessionId && <Mono>{sessionId.slice(0, 8)}</Mono>}
    >
      <Stack gap="sm">
        <NativeSelect
          label={t('common.agent')}
          description={t('playground.agentHint')}
          value={agent.name}
          data={agents.map(({ name }) => name)}
          onChange={({ target }) => startOver(target.value)}
        />
        {sessionId && (
          <Group gap="xs" grow>
            <Button variant="default" size="xs" onClick={() => startOver(agent.name)}>
              {t('playground.newSession')}
            </Button>
            <Button
              variant="default"
              size="xs"
              disabled={session?.status !== 'active'}
              onClick={() => setEnding(true)}
            >
              {t('playground.endSession')}
            </Button>
          </Group>
        )}
      </Stack>
      {isEnding && sessionId && (
        <FormDialog
          title={t('playground.endQuestion')}
          submit={{
            label: t('playground.endSession'),
            color: 'red',
            run: () => end.mutate(sessionId),
          }}
          state={end}
          onClose={() => setEnding(false)}
        >
          <Text>{t('playground.endEffect')}</Text>
        </FormDialog>
      )}
    </Panel>
  );
}
