import type { Run, RunEvent } from '@bx/contract';
import { useThrottledCallback } from '@mantine/hooks';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useReducer } from 'react';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useEvents } from '../api/use-events.js';
import { isOpen, pollInterval } from '../cells/progress.js';
import { narrate, type Narration, SILENCE } from './narration.js';

const CHANGES_THE_RUN: RunEvent['type'][] = [
  'plan',
  'cell.started',
  'cell.waiting',
  'cell.finished',
  'warning',
  'run.finished',
];

export function useRun(id: string): UseQueryResult<Run> {
  return useQuery({
    queryKey: ['run', id],
    queryFn: () => client.getRun(id),
    refetchInterval: ({ state }) => pollInterval(state.data?.status),
  });
}

/** Follows a run's events, and has the run read again whenever they say that it has changed. */
export function useNarration({ id, status }: Run): Narration {
  const [narration, tell] = useReducer(narrate, SILENCE);
  const refresh = useThrottledCallback(() => {
    void queries.invalidateQueries({ queryKey: ['run', id] });
  }, 250);

  useEvents(
    id,
    (runId, signal) => client.events(runId, { signal }),
    (event) => {
      tell(event);
      if (isOpen(status) && CHANGES_THE_RUN.includes(event.type)) refresh();
    },
  );
  return narration;
}
