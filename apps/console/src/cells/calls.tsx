import type { CallSummary, Cell } from '@bx/contract';
import { Group, Text } from '@mantine/core';
import { type ReactNode, useEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { usePages } from '../api/use-pages.js';
import { useFormats } from '../locale/formats.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { LoadMore, Problem } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { Mono } from '../ui/text.js';
import { CellPart } from './cell-part.js';
import { pollInterval } from './progress.js';

const MAX_UNFOLDED = 8;

/** The operations that a cell called, how long each took, and what was kept from the code. */
export function Calls({ cell }: { cell: Cell }): ReactNode {
  const { t } = useTranslation();
  const { count, duration } = useFormats();
  const pages = usePages(['calls', cell.id], (page) => client.callsPage(cell.id, page), {
    staleTime: Infinity,
    gcTime: 0,
    refetchInterval: cell.status === 'running' && pollInterval(cell.status),
  });
  const { data: calls = [], refetch } = pages;

  const seenStatus = useRef(cell.status);
  useEffect(() => {
    if (seenStatus.current !== cell.status) void refetch();
    seenStatus.current = cell.status;
  }, [cell.status, refetch]);

  if (pages.error) return <Problem error={pages.error} retry={refetch} />;
  if (calls.length === 0) return null;

  const columns: Column<CallSummary>[] = [
    { title: t('common.operation'), cell: ({ operation }) => <Mono>{operation}</Mono> },
    {
      title: t('common.outcome'),
      cell: ({ outcome, code }) => (
        <Group gap={6} wrap="nowrap">
          <Status of={outcome} />
          {code !== outcome && (
            <Text span size="xs" c="dimmed">
              {code}
            </Text>
          )}
        </Group>
      ),
    },
    {
      title: t('cell.masked'),
      grows: true,
      cell: ({ masked }) => (
        <Group gap={4}>
          {masked.map((field) => (
            <Tag key={field}>{field}</Tag>
          ))}
        </Group>
      ),
    },
    { title: t('cell.rows'), isNumber: true, cell: ({ rows }) => count(rows) },
    { title: t('common.duration'), isNumber: true, cell: (call) => duration(call.durationMs) },
  ];
  const title = t(pages.hasNextPage ? 'cell.firstCalls' : 'cell.calls', { count: calls.length });

  return (
    <CellPart title={title} isFolded={calls.length > MAX_UNFOLDED}>
      <DataTable label={title} rows={calls} columns={columns} maxHeight={360} />
      <LoadMore pages={pages} />
    </CellPart>
  );
}
