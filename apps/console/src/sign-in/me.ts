import type { Me } from '@bx/contract';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { client } from '../api/client.js';
import { hasCode, ME } from '../api/queries.js';

export const MeContext = createContext<Me | null>(null);

/** Who is signed in, for any page inside the shell. */
export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error('useMe() needs the shell around it');
  return me;
}

/** Null when nobody is signed in. */
export function useWhoIsSignedIn(): UseQueryResult<Me | null> {
  return useQuery({
    queryKey: ME,
    queryFn: () =>
      client.me().catch((error: unknown) => {
        if (hasCode(error, 'unauthorized')) return null;
        throw error;
      }),
  });
}
