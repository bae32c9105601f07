import type { Session } from '@bx/contract';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { client } from '../api/client.js';

export function useSession(id: string | undefined): UseQueryResult<Session> {
  return useQuery({
    queryKey: ['session', id],
    queryFn: () => client.getSession(id ?? ''),
    enabled: Boolean(id),
  });
}
