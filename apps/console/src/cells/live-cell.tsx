import type { Cell } from '@bx/contract';
import { Button } from '@mantine/core';
import { useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useEvents } from '../api/use-events.js';
import { Loaded, Problem } from '../ui/states.js';
import { CellCard } from './cell-card.js';
import { isOpen, NOTHING_PRINTED, pollInterval, withOutput } from './progress.js';

/** A list has just brought many cells, which need not each be read again. */
const FRESH_MS = 2000;

export function useCell(id: string): UseQueryResult<Cell> {
  return useQuery({
    queryKey: ['cell', id],
    queryFn: () => client.getCell(id),
    staleTime: FRESH_MS,
    refetchInterval: ({ state }) => pollInterval(state.data?.status),
  });
}

interface Props {
  id: string;
  title: string;
  mayStop?: boolean;
}

/** A cell by itself, followed until it ends. */
export function LiveCell({ id, title, mayStop }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useCell(id);
  const [printed, setPrinted] = useState(NOTHING_PRINTED);
  const stop = useMutation({
    mutationFn: () => client.cancelCell(id),
    onSuccess: () => query.refetch(),
  });
  const isRunning = isOpen(query.data?.status);

  useEvents(
    isRunning ? id : undefined,
    (cellId, signal) => client.cellEvents(cellId, { signal }),
    (event) => {
      if (event.type === 'cell.output') setPrinted((known) => withOutput(known, event));
      else void query.refetch();
    },
  );

  const stopButton = mayStop && isRunning && (
    <Button
      size="compact-xs"
      variant="default"
      loading={stop.isPending}
      onClick={() => stop.mutate()}
    >
      {t('cell.stop')}
    </Button>
  );
  return (
    <Loaded query={query}>
      {(cell) => (
        <CellCard cell={cell} title={title} printed={printed} actions={stopButton}>
          <Problem error={stop.error} />
        </CellCard>
      )}
    </Loaded>
  );
}
