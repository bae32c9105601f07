import { NativeSelect, Stack } from '@mantine/core';
import { IconCode } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { submitOnce } from '../api/submit-once.js';
import { LANGUAGE_NAMES } from '../cells/cell-card.js';
import { LiveCell } from '../cells/live-cell.js';
import { Empty, Loaded } from '../ui/states.js';
import { Composer } from './composer.js';
import type { Workspace } from './use-workspace.js';

/** The session's cells that were written by hand, oldest first, and a box for the next. */
export function Notebook({ workspace }: { workspace: Workspace }): ReactNode {
  const { t } = useTranslation();
  const { agent, dryRun, sessionId: shownId } = workspace;
  const cellIds = useQuery({ queryKey: ['notebook', shownId], queryFn: () => listByHand(shownId) });
  const [chosen, choose] = useState('');
  const language = agent.languages.includes(chosen) ? chosen : agent.languages[0];

  async function run(code: string): Promise<void> {
    const sessionId = await workspace.open();
    const cell = await submitOnce({ sessionId, code, language, dryRun }, (idempotencyKey) =>
      client.execute(sessionId, code, { language, dryRun, wait: false, idempotencyKey }),
    );
    queries.setQueryData(['cell', cell.id], cell);
    const queryKey = ['notebook', sessionId];
    const wasListed = queries.getQueryData(queryKey) !== undefined;
    // A list that is on its way may be older than this cell.
    await queries.cancelQueries({ queryKey });
    queries.setQueryData<string[]>(queryKey, (ids = []) => [...new Set([...ids, cell.id])]);
    if (!wasListed) void queries.invalidateQueries({ queryKey });
  }

  const empty = (
    <Empty icon={IconCode} title={t('playground.codeEmpty')} hint={t('playground.codeEmptyHint')} />
  );
  return (
    <Stack>
      <Loaded query={cellIds} empty={empty}>
        {(ids) =>
          ids.map((id, place) => (
            <LiveCell key={id} id={id} title={t('cell.numbered', { number: place + 1 })} mayStop />
          ))
        }
      </Loaded>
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

/** Leaves each cell where its card will look for it. */
async function listByHand(sessionId: string | undefined): Promise<string[]> {
  const cells = sessionId ? await client.cells(sessionId, { byHand: true }) : [];
  for (const cell of cells) queries.setQueryData(['cell', cell.id], cell);
  return cells.map(({ id }) => id);
}
