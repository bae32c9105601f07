import type { Cell, Printed } from '@bx/contract';
import { Alert, Button, Group, Loader, SegmentedControl, Text } from '@mantine/core';
import { IconHourglass } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useLocation } from 'react-router';
import { useUrlState } from '../api/use-url-state.js';
import { ChangeList } from '../approvals/change-list.js';
import { useFormats } from '../locale/formats.js';
import { CodeBlock } from '../ui/code-block.js';
import { Panel } from '../ui/panel.js';
import { Status, Tag } from '../ui/status.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { UndoCell } from '../undo/undo-cell.js';
import { Calls } from './calls.js';
import { CellPart } from './cell-part.js';
import { CodeDiff } from './code-diff.js';
import { Output } from './output.js';
import { Requests } from './requests.js';

export const LANGUAGE_NAMES: Record<string, string> = {
  python: 'Python',
  javascript: 'JavaScript',
  typescript: 'TypeScript',
};

interface Props {
  cell: Cell;
  title: string;
  /** The failed cell that this one repairs. */
  repairs?: Cell;
  /** What a stream has brought, which may be ahead of `cell`. */
  printed?: Printed;
  actions?: ReactNode;
  children?: ReactNode;
}

/** One cell. With `?cell=ID&mark=TEXT` it scrolls into view, and marks that text in its output. */
export function CellCard({ cell, title, repairs, printed, actions, children }: Props): ReactNode {
  const { t } = useTranslation();
  const { duration } = useFormats();
  const [view, setView] = useState<'diff' | 'code'>('diff');
  const [{ cell: soughtId, mark }] = useUrlState(['cell', 'mark']);
  const isWithheld = cell.withheld?.parts.includes('code');
  const isSought = soughtId === cell.id;
  const card = useRef<HTMLElement>(null);
  const visit = useLocation().key;

  useEffect(() => {
    if (!isSought) return;
    const found = card.current?.querySelector('mark');
    // A frame later, when the router has put the page's scroll position back.
    requestAnimationFrame(() => {
      card.current?.focus({ preventScroll: true });
      (found ?? card.current)?.scrollIntoView({ block: found ? 'center' : 'start' });
    });
  }, [isSought, visit]);

  const heading = (
    <Group component="span" gap="xs">
      {title}
      <Tag>{LANGUAGE_NAMES[cell.language] ?? cell.language}</Tag>
      {repairs && <Tag color="blue">{t('cell.repair')}</Tag>}
    </Group>
  );
  const aside = (
    <Group gap="sm">
      {repairs && !isWithheld && (
        <SegmentedControl
          size="xs"
          aria-label={t('cell.view')}
          value={view}
          onChange={setView}
          data={[
            { value: 'diff', label: t('cell.diff') },
            { value: 'code', label: t('cell.code') },
          ]}
        />
      )}
      {cell.durationMs > 0 && <Text c="dimmed">{duration(cell.durationMs)}</Text>}
      {cell.status === 'running' && <Loader size={14} />}
      <Status of={cell.status} />
      <UndoCell cell={cell} />
      {actions}
    </Group>
  );

  const code =
    repairs && view === 'diff' ? (
      <CodeDiff before={repairs} after={cell} />
    ) : (
      <CodeBlock code={cell.code} language={cell.language} failedLine={cell.error?.line} />
    );

  return (
    <article
      ref={card}
      aria-label={title}
      tabIndex={-1}
      style={{ scrollMargin: 68, borderRadius: 8 }}
    >
      <Panel flush title={heading} aside={aside}>
        {cell.requests && <Requests cell={cell} />}
        {cell.approvalId && <Waiting status={cell.status} approvalId={cell.approvalId} />}
        <WithheldNote withheld={cell.withheld} what={isWithheld ? 'cell' : 'records'} radius={0} />
        {!isWithheld && code}
        <Calls cell={cell} />
        <Output cell={cell} printed={printed} mark={isSought ? mark : undefined} />
        {cell.changes.length > 0 && !isWithheld && (
          <CellPart
            title={t('cell.writes', { count: cell.changes.length })}
            isFolded={cell.changes.length > 3}
          >
            <ChangeList changes={cell.changes} />
          </CellPart>
        )}
        {children}
      </Panel>
    </article>
  );
}

function Waiting({ status, approvalId }: Pick<Cell, 'status' | 'approvalId'>): ReactNode {
  const { t } = useTranslation();
  return (
    <Alert
      color="yellow"
      radius={0}
      py="sm"
      icon={<IconHourglass />}
      styles={{ wrapper: { alignItems: 'center' } }}
    >
      <Group justify="space-between" gap="xs">
        {t(status === 'in_doubt' ? 'cell.inDoubt' : 'cell.waiting')}
        <Button component={Link} to={`/approvals/${approvalId}`} size="xs" variant="default">
          {t('cell.openRequest')}
        </Button>
      </Group>
    </Alert>
  );
}
