import type { Agent } from '@bx/contract';
import { Alert, Tabs } from '@mantine/core';
import { IconCode, IconMessage, IconRobotOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useUrlState } from '../api/use-url-state.js';
import { useAgents } from '../catalog/directory.js';
import { Page } from '../ui/page.js';
import { Columns } from '../ui/panel.js';
import { Empty, Loaded, Problem } from '../ui/states.js';
import { Attachments } from './attachments.js';
import { Conversation } from './conversation.js';
import { Notebook } from './notebook.js';
import { SessionPanel } from './session-panel.js';
import { useWorkspace } from './use-workspace.js';

export default function PlaygroundPage(): ReactNode {
  const { t } = useTranslation();
  const empty = (
    <Empty
      icon={IconRobotOff}
      title={t('playground.noAgents')}
      hint={t('playground.noAgentsHint')}
    />
  );
  return (
    <Page title={t('playground.title')} lead={t('playground.lead')}>
      <Loaded query={useAgents()} empty={empty}>
        {(agents) => <Playground agents={agents as [Agent, ...Agent[]]} />}
      </Loaded>
    </Page>
  );
}

function Playground({ agents }: { agents: [Agent, ...Agent[]] }): ReactNode {
  const { t } = useTranslation();
  const workspace = useWorkspace(agents);
  const [{ mode }, change] = useUrlState(['mode']);

  const side = (
    <>
      <SessionPanel agents={agents} workspace={workspace} />
      <Attachments workspace={workspace} />
    </>
  );
  return (
    <Columns side={side}>
      <Problem error={workspace.error} />
      {workspace.session?.status === 'ended' && <Alert>{t('playground.ended')}</Alert>}
      <Tabs
        value={mode === 'code' ? 'code' : 'ask'}
        onChange={(next) => change({ mode: next === 'code' ? next : undefined })}
      >
        <Tabs.List mb="md">
          <Tabs.Tab value="ask" leftSection={<IconMessage size={16} />}>
            {t('playground.ask')}
          </Tabs.Tab>
          <Tabs.Tab value="code" leftSection={<IconCode size={16} />}>
            {t('playground.code')}
          </Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="ask">
          <Conversation workspace={workspace} />
        </Tabs.Panel>
        <Tabs.Panel value="code">
          <Notebook workspace={workspace} />
        </Tabs.Panel>
      </Tabs>
    </Columns>
  );
}
