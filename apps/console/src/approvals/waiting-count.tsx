import { Badge } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { client } from '../api/client.js';

const COUNTING = { limit: 99 };

/** How much waits in the inbox. */
export function WaitingCount(): ReactNode {
  const requests = useQuery({
    queryKey: ['approvals', 'count'],
    queryFn: () => client.approvalsPage({ status: 'pending', brief: 'true', ...COUNTING }),
    refetchInterval: 15_000,
  });
  const questions = useQuery({
    queryKey: ['questions', 'count'],
    queryFn: () => client.requestsPage(COUNTING),
    refetchInterval: 15_000,
  });
  const pages = [requests.data, questions.data];
  const count = pages.reduce((sum, page) => sum + (page?.items.length ?? 0), 0);
  if (count === 0) return null;
  return (
    <Badge component="span" size="sm" ml="auto" px={7}>
      {count}
      {pages.some((page) => page?.nextCursor) && '+'}
    </Badge>
  );
}
