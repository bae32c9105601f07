import { BxError } from '@bx/contract';
import { MutationCache, notifyManager, QueryCache, QueryClient } from '@tanstack/react-query';

export const ME = ['me'];

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof BxError && codes.includes(error.code);
}

/** The sign-in has ended, or another tab has replaced it. Asking who we are settles which. */
function noticeSignOut(error: unknown): void {
  if (hasCode(error, 'unauthorized', 'csrf_failed')) {
    void queries.invalidateQueries({ queryKey: ME }, { cancelRefetch: false });
  }
}

// By default a timer tells React, and a second click can get in before its button is disabled.
notifyManager.setScheduler(queueMicrotask);

// The client does the retrying. An intranet works when the browser believes that it is offline.
const asking = { retry: false, networkMode: 'always' } as const;

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  // Structural sharing would copy a raw JSON number into an ordinary object.
  defaultOptions: { queries: { ...asking, structuralSharing: false }, mutations: asking },
});
