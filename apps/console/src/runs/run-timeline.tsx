import type { Cell, ChildRun, Run } from '@bx/contract';
import { Alert, Anchor, Group, Loader, Text } from '@mantine/core';
import {
  type Icon,
  IconAlertTriangle,
  IconArrowBackUp,
  IconCode,
  IconDots,
  IconFlag,
  IconListDetails,
  IconTool,
} from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { CellCard } from '../cells/cell-card.js';
import { CellPart } from '../cells/cell-part.js';
import { FailureNote } from '../cells/output.js';
import { isOpen } from '../cells/progress.js';
import { useFormats } from '../locale/formats.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Panel } from '../ui/panel.js';
import { Status } from '../ui/status.js';
import { Answer } from './answer.js';
import { Markdown } from './markdown.js';
import { apartFromFigures, draftOf, type Narration } from './narration.js';
import classes from './run-timeline.module.css';
import { useNarration } from './use-run.js';

/** A run from its plan to its answer, growing as it happens. */
export function RunTimeline({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  const narration = useNarration(run);
  const { cells, plan, error } = run;
  const stepOf = (cell?: Cell): number => (cell && narration.stepByCell[cell.id]) ?? -1;
  const isThinking = isOpen(run.status) && !cells.some(({ status }) => isOpen(status));

  return (
    <ol className={classes.timeline} aria-label={t('run.timeline')}>
      {plan && (
        <Moment icon={IconListDetails}>
          <Panel title={t('run.plan')}>
            <Markdown>{plan}</Markdown>
          </Panel>
        </Moment>
      )}
      {cells.map((cell, place) => {
        const previous = cells[place - 1];
        const repairs = previous?.status === 'failed' ? previous : undefined;
        const startsStep = previous && stepOf(previous) < stepOf(cell);
        const words = startsStep && withoutCode(narration.wordsByStep[stepOf(cell)]);
        return (
          <Fragment key={cell.id}>
            <Returned narration={narration} after={stepOf(previous)} before={stepOf(cell)} />
            <Moment icon={repairs ? IconTool : IconCode}>
              {words && <Markdown>{words}</Markdown>}
              <CellCard
                cell={cell}
                title={t('cell.numbered', { number: place + 1 })}
                repairs={repairs}
                printed={narration.printedByCell[cell.id]}
              >
                <Subagents runs={run.children.filter(({ cellId }) => cellId === cell.id)} />
              </CellCard>
            </Moment>
          </Fragment>
        );
      })}
      <Returned narration={narration} after={stepOf(cells.at(-1))} before={Infinity} />
      {apartFromFigures(run).map((warning, place) => (
        <Moment key={place} icon={IconAlertTriangle}>
          <Alert color="yellow" role="note" py="xs">
            {warning}
          </Alert>
        </Moment>
      ))}
      {isThinking && (
        <Moment icon={IconDots}>
          <Group gap="xs" h={30} role="status">
            <Loader size={14} />
            <Text c="dimmed">{t('run.working')}</Text>
          </Group>
          <Markdown>{draftOf(narration)}</Markdown>
        </Moment>
      )}
      {!isOpen(run.status) && (error || !run.withheld) && (
        <Moment icon={IconFlag}>
          {error ? <FailureNote failure={error} /> : <Answer run={run} />}
        </Moment>
      )}
    </ol>
  );
}

/** A model without tool calls writes its code among its words, and the cell shows that already. */
function withoutCode(words = ''): string {
  return words
    .split(/^\s*(?:```|<code>)/m, 1)
    .join('')
    .trim();
}

function Moment({ icon: Picture, children }: { icon: Icon; children: ReactNode }): ReactNode {
  return (
    <li>
      <span className={classes.bullet}>
        <Picture size={16} stroke={1.7} />
      </span>
      <div>{children}</div>
    </li>
  );
}

interface ReturnedProps {
  narration: Narration;
  after: number;
  before: number;
}

/** The answers that were sent back to the model between two steps. */
function Returned({ narration, after, before }: ReturnedProps): ReactNode {
  const { t } = useTranslation();
  return Object.entries(narration.returnedByStep)
    .filter(([step]) => Number(step) > after && Number(step) < before)
    .map(([step, reason]) => (
      <Moment key={step} icon={IconArrowBackUp}>
        <Text c="dimmed" pt={5}>
          <b>{t('run.returned')}</b> {reason}
        </Text>
      </Moment>
    ));
}

function Subagents({ runs }: { runs: ChildRun[] }): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  if (runs.length === 0) return null;

  const title = t('run.subagents', { count: runs.length });
  const columns: Column<ChildRun>[] = [
    {
      title: t('common.goal'),
      grows: true,
      cell: ({ id, goal }) => (
        <Anchor component={Link} to={`/runs/${id}`} lineClamp={2}>
          {goal}
        </Anchor>
      ),
    },
    { title: t('common.agent'), cell: ({ agent }) => agent },
    { title: t('common.status'), cell: ({ status }) => <Status of={status} /> },
    {
      title: t('common.tokens'),
      isNumber: true,
      cell: ({ usage }) => count(usage.inputTokens + usage.outputTokens),
    },
  ];
  return (
    <CellPart title={title}>
      <DataTable label={title} rows={runs} columns={columns} maxHeight={360} />
    </CellPart>
  );
}
