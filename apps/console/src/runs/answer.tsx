import type { Figure, Run } from '@bx/contract';
import { Alert, Stack, Text, Tooltip, VisuallyHidden } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { createContext, type ReactNode, use } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useSearchParams } from 'react-router';
import { JsonBlock } from '../ui/code-block.js';
import { Panel } from '../ui/panel.js';
import { markFigures } from './mark-figures.js';
import { Markdown } from './markdown.js';
import classes from './markdown.module.css';
import { ScriptResult } from './script-result.js';

const AnsweredRun = createContext<Pick<Run, 'figures' | 'cells'>>({ figures: [], cells: [] });

export function Answer({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  if (run.script) return <ScriptResult run={run} />;

  const { answer = '', figures, output } = run;
  const untraced = figures.filter(({ source }) => source === 'untraced');
  const isStructured = typeof output === 'object' && output !== null;

  const tally = figures.length > 0 && (
    <Text size="xs" c="dimmed">
      {t('run.traced', { traced: figures.length - untraced.length, all: figures.length })}
    </Text>
  );
  return (
    <Panel title={t('run.answer')} aside={tally}>
      <Stack gap="sm">
        {isStructured ? (
          <JsonBlock value={output} />
        ) : (
          <AnsweredRun value={run}>
            <Markdown
              components={{ data: FigureAt }}
              rehypePlugins={[markFigures(answer, figures)]}
            >
              {answer}
            </Markdown>
          </AnsweredRun>
        )}
        {untraced.length > 0 && (
          <Alert color="yellow" role="note" py="xs" icon={<IconAlertTriangle />}>
            {t('run.untracedList', { figures: untraced.map(({ text }) => text).join(' · ') })}
          </Alert>
        )}
      </Stack>
    </Panel>
  );
}

function FigureAt({ value }: { value?: unknown }): ReactNode {
  const { t } = useTranslation();
  const figure = use(AnsweredRun).figures[Number(value)];
  if (!figure) return null;
  if (figure.source === 'cell') return <TracedFigure figure={figure} />;
  if (figure.source !== 'untraced') {
    return <span title={t(`run.source.${figure.source}`)}>{figure.text}</span>;
  }
  return (
    <mark className={classes.untraced} title={t('run.source.untraced')}>
      {figure.text}
      <VisuallyHidden> ({t('run.source.untraced')})</VisuallyHidden>
    </mark>
  );
}

function TracedFigure({ figure }: { figure: Figure }): ReactNode {
  const { t } = useTranslation();
  const [params] = useSearchParams();
  const { text, cellId = '', sourceText = text } = figure;
  const isOnThisPage = use(AnsweredRun).cells.some(({ id }) => id === cellId);
  const kept = isOnThisPage ? Object.fromEntries(params) : {};
  const search = `?${new URLSearchParams({ ...kept, cell: cellId, mark: sourceText })}`;

  return (
    <Tooltip label={t('run.source.cell', { sourceText })}>
      <Link
        className={classes.traced}
        to={isOnThisPage ? { search } : `/cells/${cellId}${search}`}
        preventScrollReset={isOnThisPage}
      >
        {text}
      </Link>
    </Tooltip>
  );
}
