import { type Cell, isJsonObject, type UndoResult } from '@bx/contract';
import { Alert, Button, Group, Loader } from '@mantine/core';
import { IconCircleCheck, IconHourglass, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, Navigate, useParams } from 'react-router';
import { ChangeList } from '../approvals/change-list.js';
import { AuditButton } from '../audit/audit-button.js';
import { useCell } from '../cells/live-cell.js';
import { FailureNote } from '../cells/output.js';
import { isOpen } from '../cells/progress.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { LeftAloneWrites } from './left-alone-writes.js';
import { wasMade } from './undo-button.js';
import { type Target, undoTargetIn } from './undo-target.js';

/** The cell that takes back other writes, told as what it undid and what it left alone. */
export default function UndoPage(): ReactNode {
  const { t } = useTranslation();
  const { id = '' } = useParams();
  const query = useCell(id);
  const cell = query.data;
  const target = undoTargetIn(cell?.code);

  if (cell && !target) return <Navigate replace to={`/cells/${id}`} />;
  const label = t(target?.kind === 'run' ? 'common.run' : 'common.cell');
  return (
    <Page
      title={t('undo.title')}
      back={target && { to: `/${target.kind}s/${target.id}`, label }}
      badge={cell && <Status of={cell.status} />}
      actions={<AuditButton filter={{ cellId: id }} />}
    >
      <Loaded query={query}>
        {(loaded) => target && <Progress cell={loaded} target={target} />}
      </Loaded>
    </Page>
  );
}

function Progress({ cell, target }: { cell: Cell; target: Target }): ReactNode {
  const { t } = useTranslation();
  const { status, approvalId, changes, error, withheld } = cell;
  const result = isJsonObject(cell.value) ? (cell.value as UndoResult) : undefined;

  return (
    <>
      {approvalId && (
        <Alert role="status" color="yellow" icon={<IconHourglass />}>
          <Group justify="space-between" gap="xs">
            {t(status === 'in_doubt' ? 'cell.inDoubt' : 'undo.waiting')}
            <Button component={Link} to={`/approvals/${approvalId}`} size="xs" variant="default">
              {t('cell.openRequest')}
            </Button>
          </Group>
        </Alert>
      )}
      {isOpen(status) && !approvalId && (
        <Alert role="status" icon={<Loader size={16} />} title={t('undo.working')} />
      )}
      {result && <Summary {...result} />}
      {error && (
        <>
          <Alert color="red" title={t('undo.stopped', { count: changes.filter(wasMade).length })}>
            {t('undo.tryAgain')}
          </Alert>
          <FailureNote failure={{ code: error.code, message: error.message }} />
        </>
      )}
      {result && result.leftAlone.length > 0 && (
        <LeftAloneWrites writes={result.leftAlone} target={target} />
      )}
      <WithheldNote withheld={withheld} what="records" />
      {changes.length > 0 && (
        <Panel flush title={t('undo.opposites')}>
          <ChangeList changes={changes} />
        </Panel>
      )}
    </>
  );
}

function Summary({ undone, leftAlone: { length: left } }: UndoResult): ReactNode {
  const { t } = useTranslation();
  const isWhole = undone > 0 && left === 0;
  return (
    <Alert
      role="status"
      color={isWhole ? 'green' : 'yellow'}
      icon={isWhole ? <IconCircleCheck /> : <IconInfoCircle />}
      title={undone > 0 ? t('undo.undone', { count: undone }) : t('undo.nothing')}
    >
      {left > 0 ? t('undo.left', { count: left }) : undefined}
    </Alert>
  );
}
