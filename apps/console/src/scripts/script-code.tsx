import type { Script } from '@bx/contract';
import { Alert, Divider, Group, SegmentedControl } from '@mantine/core';
import { Fragment, type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { LANGUAGE_NAMES } from '../cells/cell-card.js';
import { CodeDiff } from '../cells/code-diff.js';
import { CodeBlock } from '../ui/code-block.js';
import { Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Tag } from '../ui/status.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { useScript } from './use-script.js';

interface Props {
  script: Script;
  /** The number of the version before it, if there is one. */
  previous?: number;
}

export function ScriptCode({ script, previous }: Props): ReactNode {
  const { t } = useTranslation();
  const [view, setView] = useState<'code' | 'diff'>('code');
  const languages = new Set(script.cells.map(({ language }) => language));

  const title = (
    <Group component="span" gap="xs">
      {t('cell.code')}
      {[...languages].map((language) => (
        <Tag key={language}>{LANGUAGE_NAMES[language]}</Tag>
      ))}
    </Group>
  );
  const views = previous && (
    <SegmentedControl
      size="xs"
      aria-label={t('cell.view')}
      value={view}
      onChange={setView}
      data={[
        { value: 'code', label: t('cell.code') },
        { value: 'diff', label: t('scripts.changesSince', { version: previous }) },
      ]}
    />
  );
  return (
    <Panel flush title={title} aside={views}>
      {view === 'diff' && previous ? (
        <Changes script={script} previous={previous} />
      ) : (
        script.cells.map(({ code, language, dryRun }, place) => (
          <Fragment key={place}>
            {dryRun && (
              <Alert role="note" radius={0} py="xs">
                {t('scripts.dryCell')}
              </Alert>
            )}
            {place > 0 && <Divider />}
            <CodeBlock code={code} language={language} />
          </Fragment>
        ))
      )}
    </Panel>
  );
}

function Changes({ script, previous }: Required<Props>): ReactNode {
  return (
    <Loaded query={useScript(script.name, previous)}>
      {(earlier) =>
        earlier.withheld ? (
          <WithheldNote withheld={earlier.withheld} what="script" radius={0} />
        ) : (
          <CodeDiff before={whole(earlier)} after={whole(script)} />
        )
      }
    </Loaded>
  );
}

function whole({ cells }: Script): { code: string; language: string } {
  return { code: cells.map(({ code }) => code).join('\n\n'), language: cells[0]?.language ?? '' };
}
