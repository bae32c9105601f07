import { readRetryAfter } from '@bx/contract';
import type { UpstreamError } from '@bx/plugin';

const TRANSIENT = [408, 429, 502, 503, 504];
/** Somebody on the way stopped waiting, and the system may have gone on. */
const CUT_OFF = [408, 444, 460, 499];

/** What an HTTP status other than success says about the request. */
export function statusFacts(
  status: number,
  retryAfter: string | string[] | null | undefined,
): UpstreamError['facts'] {
  const asksForPause = status === 429 || status === 503;
  return {
    status,
    mayHaveActed: status >= 500 || status < 400 || CUT_OFF.includes(status),
    isTransient: TRANSIENT.includes(status),
    retryAfterMs: (asksForPause && readRetryAfter(retryAfter?.toString())) || undefined,
  };
}

export function describeStatus(connector: string, status: number): string {
  const isRedirect = status >= 300 && status < 400 && status !== 304;
  const note = isRedirect ? ', a redirect, which is never followed' : '';
  return `The ${connector} system answered HTTP ${status}${note}`;
}
