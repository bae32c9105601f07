import { useSessionStorage } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { client } from '../api/client.js';
import { useUrlState } from '../api/use-url-state.js';

export interface DryRunChoice {
  /** Unknown while the session's last run is being read, and nothing is sent until then. */
  dryRun: boolean | undefined;
  error: unknown;
  /** No id stands for the session that is yet to be made. */
  choose: (sessionId: string | undefined, dryRun: boolean) => void;
}

/** As this tab last chose for the session; or else as the link says, or as its last run was. */
export function useDryRun(sessionId: string | undefined): DryRunChoice {
  const [{ dry }] = useUrlState(['dry']);
  const [chosen, setChosen] = useSessionStorage<Record<string, boolean>>({
    key: 'bx-dry-run',
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  const known = chosen[sessionId ?? ''] ?? (dry ? true : undefined);
  const { data, error } = useQuery({
    queryKey: ['last run', sessionId],
    queryFn: async () => (sessionId ? (await client.runsPage({ sessionId, limit: 1 })).items : []),
    enabled: known === undefined,
    gcTime: 0,
  });
  return {
    dryRun: known ?? (data && Boolean(data[0]?.dryRun)),
    error,
    choose: (id, dryRun) => setChosen((earlier) => ({ ...earlier, [id ?? '']: dryRun })),
  };
}
