import type { Agent, Session } from '@bx/contract';
import { useIsMutating, useQuery } from '@tanstack/react-query';
import { useRef } from 'react';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useUrlState } from '../api/use-url-state.js';
import { useDryRun } from './use-dry-run.js';

export const UPLOAD = ['upload'];

/** The playground's agent and session, which the address names. */
export interface Workspace {
  agent: Agent;
  sessionId?: string;
  session?: Session;
  error: unknown;
  /** False once the session has ended, and while a file that the work may need is on its way. */
  takesWork: boolean;
  dryRun: boolean;
  setDryRun: (dryRun: boolean) => void;
  /** The session, which is made on first use. */
  open: () => Promise<string>;
  /** Adopts the session that a run made for itself. */
  adopt: (sessionId: string) => void;
  startOver: (agent: string) => void;
}

export function useWorkspace(agents: [Agent, ...Agent[]]): Workspace {
  const [{ agent: wanted, session: sessionId }, change] = useUrlState([
    'agent',
    'session',
    'cell',
    'mark',
    'dry',
  ]);
  const opening = useRef<Promise<Session>>(undefined);
  const { data: session, error } = useQuery({
    queryKey: ['session', sessionId],
    queryFn: () => client.getSession(sessionId ?? ''),
    enabled: Boolean(sessionId),
  });
  const choice = useDryRun(sessionId);
  const { dryRun = false } = choice;
  const setDryRun = (isDry: boolean): void => choice.choose(sessionId, isDry);
  const agent = agents.find(({ name }) => name === (session?.agent ?? wanted)) ?? agents[0];

  function adopt(id: string): void {
    choice.choose(id, dryRun);
    change({ session: id }, { replace: true });
  }

  async function open(): Promise<string> {
    if (sessionId) return sessionId;
    try {
      const made = await (opening.current ??= client.createSession(agent.name));
      queries.setQueryData(['session', made.id], made);
      adopt(made.id);
      return made.id;
    } finally {
      opening.current = undefined;
    }
  }

  function startOver(name: string): void {
    choice.choose(undefined, dryRun);
    change({ agent: name, session: undefined, cell: undefined, mark: undefined, dry: undefined });
  }

  const isUploading = useIsMutating({ mutationKey: UPLOAD }) > 0;
  const takesWork = session?.status !== 'ended' && !isUploading && choice.dryRun !== undefined;

  return {
    ...{ agent, sessionId, session, error: error ?? choice.error, takesWork },
    ...{ dryRun, setDryRun, open, adopt, startOver },
  };
}
