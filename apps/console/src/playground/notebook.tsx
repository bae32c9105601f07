import { NativeSelect, Stack } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { IconCode } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { LANGUAGE_NAMES } from '../cells/cell-card.js';
import { LiveCell } from '../cells/live-cell.js';
import { Empty } from '../ui/states.js';
import { Composer } from './composer.js';
import { submitOnce } from './unanswered.js';
import type { Workspace } from './use-workspace.js';

/** Cells written by hand. The tab remembers their ids, so they are still there after a reload. */
export function Notebook({ workspace }: { workspace: Workspace }): ReactNode {
  const { t } = useTranslation();
  const { agent, dryRun } = workspace;
  const [written, setWritten] = useSessionStorage<{ id: string; sessionId: string }[]>({
    key: 'bx-cells',
    defaultValue: [],
  });
  const [chosen, choose] = useState('');
  const language = agent.languages.includes(chosen) ? chosen : agent.languages[0];
  const cells = written.filter(({ sessionId }) => sessionId === workspace.sessionId);

  async function run(code: string): Promise<void> {
    const sessionId = await workspace.open();
    const cell = await submitOnce({ sessionId, code, language, dryRun }, (idempotencyKey) =>
      client.execute(sessionId, code, { language, dryRun, wait: false, idempotencyKey }),
    );
    queries.setQueryData(['cell', cell.id], cell);
    setWritten((earlier) => [...earlier, { id: cell.id, sessionId }]);
  }

  return (
    <Stack>
      {cells.length === 0 && (
        <Empty
          icon={IconCode}
          title={t('playground.codeEmpty')}
          hint={t('playground.codeEmptyHint')}
        />
      )}
      {cells.map(({ id }, place) => (
        <LiveCell key={id} id={id} title={t('cell.numbered', { number: place + 1 })} mayStop />
      ))}
      <Composer
        isCode
        label={t('cell.code')}
        placeholder={`${language === 'python' ? '' : 'await '}bx.search("orders")`}
        action={t('playground.run')}
        workspace={workspace}
        send={run}
      >
        <NativeSelect
          aria-label={t('playground.language')}
          value={language}
          onChange={({ target }) => choose(target.value)}
          data={agent.languages.map((value) => ({ value, label: LANGUAGE_NAMES[value] ?? value }))}
        />
      </Composer>
    </Stack>
  );
}
