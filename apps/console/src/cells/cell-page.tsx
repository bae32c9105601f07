import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useParams } from 'react-router';
import { AuditButton } from '../audit/audit-button.js';
import { Page } from '../ui/page.js';
import { Mono } from '../ui/text.js';
import { LiveCell, useCell } from './live-cell.js';

export default function CellPage(): ReactNode {
  const { t } = useTranslation();
  const { id = '' } = useParams();
  const runId = useCell(id).data?.runId;

  const actions = (
    <>
      <AuditButton filter={{ cellId: id }} />
      {runId && (
        <Button component={Link} to={`/runs/${runId}?cell=${id}`} variant="default">
          {t('common.openRun')}
        </Button>
      )}
    </>
  );
  return (
    <Page title={t('common.cell')} lead={<Mono>{id}</Mono>} actions={actions}>
      <LiveCell key={id} id={id} title={t('cell.code')} />
    </Page>
  );
}
