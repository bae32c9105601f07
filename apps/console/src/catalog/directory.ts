import type { Agent } from '@bx/contract';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { client } from '../api/client.js';
import { useMe } from '../sign-in/me.js';

const FRESH_MS = 60_000;
const BUILT_IN_ROLES = ['admin', 'approver', 'auditor'];

export function useAgents(): UseQueryResult<Agent[]> {
  return useQuery({ queryKey: ['agents'], queryFn: () => client.agents(), staleTime: FRESH_MS });
}

/** The tenant's roles, which only auditors and admins may list. */
export function useRoleNames(): { names: string[]; error: unknown } {
  const { data = [], error } = useQuery({
    queryKey: ['roles'],
    queryFn: () => client.roles(),
    staleTime: FRESH_MS,
    enabled: useMe().can.audit,
  });
  return { names: [...new Set([...data.map(({ name }) => name), ...BUILT_IN_ROLES])], error };
}
