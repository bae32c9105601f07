import type { AuditFilter, AuditRecord } from '@bx/contract';
import { Anchor, Button } from '@mantine/core';
import { IconSearch, IconShieldCheck } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { usePages } from '../api/use-pages.js';
import { useUrlState } from '../api/use-url-state.js';
import { useTerm } from '../locale/use-term.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded, LoadMore, Problem } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { IdLink, Mono } from '../ui/text.js';
import { Time } from '../ui/time.js';
import { AuditFilters, FILTERS } from './audit-filters.js';
import { ExportMenu } from './export-menu.js';
import { RecordSheet } from './record-sheet.js';
import { Verdict } from './verdict.js';

export default function AuditPage(): ReactNode {
  const { t } = useTranslation();
  const kindName = useTerm('auditKinds');
  const [{ record, ...filter }, change] = useUrlState(['record', ...FILTERS]);
  const verify = useMutation({ mutationFn: () => client.verifyAudit() });

  // Reading the audit adds to it, so nothing here refreshes by itself.
  const pages = usePages(
    ['audit', filter],
    (page) => client.auditPage({ ...page, ...filter, order: 'newest' }),
    { staleTime: Infinity, gcTime: 0 },
  );

  function search(wanted: AuditFilter): void {
    const isSame = FILTERS.every((name) => (wanted[name] || undefined) === filter[name]);
    if (isSame) void queries.resetQueries({ queryKey: ['audit', filter] });
    else change(wanted);
  }
  const open = (seq: number): void => change({ record: String(seq) });

  const columns: Column<AuditRecord>[] = [
    {
      title: t('audit.number'),
      cell: ({ seq }) => (
        <Anchor
          component="button"
          miw={24}
          ta="left"
          aria-label={t('audit.record', { seq })}
          onClick={() => open(seq)}
        >
          {seq}
        </Anchor>
      ),
    },
    { title: t('audit.time'), cell: ({ at }) => <Time at={at} /> },
    { title: t('common.person'), cell: ({ subject }) => subject },
    { title: t('common.agent'), cell: ({ agent }) => agent },
    { title: t('audit.filter.kind'), cell: ({ kind }) => kindName(kind) ?? kind },
    {
      title: t('common.operation'),
      grows: true,
      cell: ({ operation }) => <Mono>{operation}</Mono>,
    },
    { title: t('common.outcome'), cell: ({ outcome }) => outcome && <Status of={outcome} /> },
    {
      title: t('common.run'),
      cell: ({ runId }) => runId && <IdLink id={runId} to={`/runs/${runId}`} />,
    },
  ];
  const actions = (
    <>
      <ExportMenu filter={filter} />
      <Button
        leftSection={<IconShieldCheck size={16} />}
        loading={verify.isPending}
        onClick={() => verify.mutate()}
      >
        {t('audit.verify')}
      </Button>
    </>
  );
  const empty = <Empty icon={IconSearch} title={t('common.noMatch')} hint={t('audit.emptyHint')} />;

  return (
    <Page title={t('audit.title')} lead={t('audit.lead')} actions={actions}>
      <Problem error={verify.error} />
      {verify.data && <Verdict verification={verify.data} onOpen={open} />}
      <Panel>
        <AuditFilters filter={filter} onSearch={search} />
      </Panel>
      <Panel flush>
        <Loaded query={pages} empty={empty}>
          {(records) => <DataTable label={t('audit.records')} rows={records} columns={columns} />}
        </Loaded>
        <LoadMore pages={pages} />
      </Panel>
      {record && <RecordSheet seq={Number(record)} onClose={() => change({ record: undefined })} />}
    </Page>
  );
}
