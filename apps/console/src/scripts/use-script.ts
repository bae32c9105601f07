import type { Script } from '@bx/contract';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { client } from '../api/client.js';

/** Without a version, the latest. */
export function useScript(name: string, version?: number): UseQueryResult<Script> {
  return useQuery({
    queryKey: ['scripts', name, version ?? 'latest'],
    queryFn: () => client.getScript(name, { version }),
    gcTime: 0,
  });
}
