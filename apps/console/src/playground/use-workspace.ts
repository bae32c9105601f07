import type { Agent, Session } from '@bx/api';
import { useIsMutating, useQuery } from '@tanstack/react-query';
import { useRef } from 'react';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useUrlState } from '../api/use-url-state.js';

export const UPLOAD = ['upload'];

/** The playground's agent and session, which the address names. */
export interface Workspace {
  agent: Agent;
  sessionId?: string;
  session?: Session;
  error: unknown;
  /** False once the session has ended, and while a file that the work may need is on its way. */
  takesWork: boolean;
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
  ]);
  const opening = useRef<Promise<Session>>(undefined);
  const { data: session, error } = useQuery({
    queryKey: ['session', sessionId],
    queryFn: () => client.getSession(sessionId ?? ''),
    enabled: Boolean(sessionId),
  });
  const agent = agents.find(({ name }) => name === (session?.agent ?? wanted)) ?? agents[0];
  const adopt = (id: string): void => change({ session: id }, { replace: true });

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

  const startOver = (name: string): void =>
    change({ agent: name, session: undefined, cell: undefined, mark: undefined });

  const isUploading = useIsMutating({ mutationKey: UPLOAD }) > 0;
  const takesWork = session?.status !== 'ended' && !isUploading;

  return { agent, sessionId, session, error, takesWork, open, adopt, startOver };
}
