import type { StoryEvent } from '@bx/contract';
import { Anchor, Group, Text } from '@mantine/core';
import { IconEye, IconGavel, IconHandStop, IconPencil } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { ChangeList } from '../approvals/change-list.js';
import { CellPart } from '../cells/cell-part.js';
import type { en } from '../locale/texts.js';
import { CodeBlock } from '../ui/code-block.js';
import { Panel } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Loaded } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { Mono, Prose } from '../ui/text.js';
import { Time } from '../ui/time.js';
import { WithheldNote } from '../ui/withheld-note.js';
import classes from './episode.module.css';

const WITH_OUTCOME = ['decided', 'triedToRead', 'triedToWrite'];

const ICONS = { read: IconEye, asked: IconHandStop, decided: IconGavel, write: IconPencil };

/** What one cell had to do with the record, under the goal that it served. */
export function Episode({ events }: { events: [StoryEvent, ...StoryEvent[]] }): ReactNode {
  const { t } = useTranslation();
  const [{ goal, runId, cellId, agent }] = events;
  const withheld = events.findLast((event) => event.withheld)?.withheld;
  const isCodeWithheld = withheld?.parts.includes('goal');
  // A write that was made shows its change itself, so its request need not.
  const written = events.filter(({ kind }) => kind === 'write').flatMap(({ changes }) => changes);
  const isUndo = events.some(({ changes }) => changes.some(({ undoes }) => undoes));
  const ofRun = isCodeWithheld ? 'withheld.text' : 'common.run';
  const untitled = t(runId ? ofRun : isUndo ? 'story.undo' : 'story.byHand');

  const links = (
    <Group gap="md">
      <Text c="dimmed">{agent}</Text>
      {cellId && (
        <Anchor component={Link} to={runId ? `/runs/${runId}?cell=${cellId}` : `/cells/${cellId}`}>
          {t(runId ? 'common.openRun' : 'audit.openCell')}
        </Anchor>
      )}
    </Group>
  );
  return (
    <Panel flush title={<bdi>{goal ? revealHidden(goal) : untitled}</bdi>} aside={links}>
      <WithheldNote withheld={withheld} what={isCodeWithheld ? 'story' : 'records'} radius={0} />
      <ol className={classes.events}>
        {withoutRereadings(events).map((event) => (
          <li key={event.seq}>
            <Event event={event} />
            {event.changes.length > 0 &&
              !isCodeWithheld &&
              (event.kind === 'write' || written.length < event.changes.length) && (
                <div className={classes.changes}>
                  <ChangeList changes={event.changes} />
                </div>
              )}
          </li>
        ))}
      </ol>
      {cellId && !isCodeWithheld && (
        <CellPart title={t('cell.code')} isFolded>
          <Code cellId={cellId} />
        </CellPart>
      )}
    </Panel>
  );
}

/** bx reads a record again around each write, which would bury the rest. The audit trail has them all. */
function withoutRereadings(events: StoryEvent[]): StoryEvent[] {
  const alike = Map.groupBy(events, (event) =>
    deedOf(event) === 'read' ? event.operation : event.seq,
  );
  return [...alike.values()].flatMap((same) => same.slice(0, 1));
}

function Event({ event }: { event: StoryEvent }): ReactNode {
  const { t } = useTranslation();
  const { kind, at, subject, onBehalfOf, operation, outcome, approvalId, comment } = event;
  const Picture = ICONS[kind];
  const who = onBehalfOf ? t('story.actingFor', { subject, person: onBehalfOf }) : subject;
  const deed = deedOf(event);

  return (
    <div className={classes.event}>
      <Picture size={18} stroke={1.7} />
      <div>
        <Group gap="2px 8px">
          <span>{t(`story.deeds.${deed}`, { who })}</span>
          {operation && <Mono>{operation}</Mono>}
          {outcome && WITH_OUTCOME.includes(deed) && <Status of={outcome} />}
          {kind === 'asked' && (
            <Anchor component={Link} to={`/approvals/${approvalId}`}>
              {t('cell.openRequest')}
            </Anchor>
          )}
        </Group>
        {comment && <Prose>{`“${comment}”`}</Prose>}
      </div>
      <Time at={at} />
    </div>
  );
}

function deedOf({ kind, outcome = '' }: StoryEvent): keyof typeof en.story.deeds {
  if (kind === 'asked') return outcome === 'in_doubt' ? 'doubted' : kind;
  if (kind === 'decided') return outcome === 'expired' ? outcome : kind;
  if (kind === 'write') return outcome === 'ok' ? 'wrote' : 'triedToWrite';
  return ['', 'ok', 'rehearsed'].includes(outcome) ? 'read' : 'triedToRead';
}

function Code({ cellId }: { cellId: string }): ReactNode {
  const query = useQuery({ queryKey: ['cell', cellId], queryFn: () => client.getCell(cellId) });
  return (
    <Loaded query={query}>
      {({ code, language }) => <CodeBlock code={code} language={language} />}
    </Loaded>
  );
}
