import type { AuditRecord } from '@bx/contract';
import { Alert, Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { client } from '../api/client.js';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { JsonBlock } from '../ui/code-block.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { SheetSection, SideSheet } from '../ui/side-sheet.js';
import { Loaded } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { IdLink, Mono } from '../ui/text.js';
import { WithheldNote } from '../ui/withheld-note.js';

export function RecordSheet({ seq, onClose }: { seq: number; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ['audit-record', seq],
    queryFn: () => client.getAuditRecord(seq),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <SideSheet title={t('audit.record', { seq })} onClose={onClose}>
      <Loaded query={query}>{(record) => <Contents record={record} />}</Loaded>
    </SideSheet>
  );
}

function Contents({ record }: { record: AuditRecord }): ReactNode {
  const { t } = useTranslation();
  const { time } = useFormats();
  const kindName = useTerm('auditKinds');
  const { at, kind, operation, outcome, runId, cellId, detail, payload, erased, hash } = record;
  const related = (name: 'sessionId' | 'callId'): ReactNode =>
    record[name] && <IdLink id={record[name]} to={`/audit?${name}=${record[name]}`} />;

  return (
    <>
      <Facts
        of={[
          [t('audit.filter.kind'), kindName(kind) ?? kind],
          [t('audit.time'), time(at, { dateStyle: 'medium', timeStyle: 'long' })],
          [t('common.person'), record.subject],
          [t('common.agent'), record.agent],
          [t('common.operation'), operation && <Mono>{operation}</Mono>],
          [t('common.outcome'), outcome && <Status of={outcome} />],
          [t('audit.filter.sessionId'), related('sessionId')],
          [t('audit.filter.callId'), related('callId')],
          [t('audit.hash'), <Mono>{hash}</Mono>],
        ]}
      />
      {(runId ?? cellId) && (
        <Group gap="xs">
          {runId && (
            <Button
              component={Link}
              to={`/runs/${runId}${cellId ? `?cell=${cellId}` : ''}`}
              variant="default"
            >
              {t('common.openRun')}
            </Button>
          )}
          {cellId && (
            <Button component={Link} to={`/cells/${cellId}`} variant="default">
              {t('audit.openCell')}
            </Button>
          )}
        </Group>
      )}
      {Object.keys(detail).length > 0 && <Json title={t('common.details')} value={detail} />}
      {erased && <Alert role="note">{t('audit.erased')}</Alert>}
      <WithheldNote withheld={record.withheld} what="payload" />
      {payload !== undefined && payload !== null && (
        <Json title={t('audit.payload')} value={payload} />
      )}
    </>
  );
}

function Json({ title, value }: { title: string; value: unknown }): ReactNode {
  return (
    <SheetSection title={title}>
      <Panel flush>
        <JsonBlock value={value} />
      </Panel>
    </SheetSection>
  );
}
