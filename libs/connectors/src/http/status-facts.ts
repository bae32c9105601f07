import type { UpstreamError } from '../connector.js';

const TRANSIENT = [408, 429, 502, 503, 504];
/** Somebody on the way stopped waiting, and the system may have gone on. */
const CUT_OFF = [408, 444, 460, 499];

/** What an HTTP status other than success says about the request. */
export function statusFacts(
  status: number,
  retryAfter: string | string[] | null | undefined,
): UpstreamError['facts'] {
  return {
    status,
    mayHaveActed: status >= 500 || status < 400 || CUT_OFF.includes(status),
    isTransient: TRANSIENT.includes(status),
    retryAfterMs: status === 429 || status === 503 ? delayOf(String(retryAfter)) : undefined,
  };
}

export function describeStatus(connector: string, status: number): string {
  const isRedirect = status >= 300 && status < 400 && status !== 304;
  const note = isRedirect ? ', a redirect, which is never followed' : '';
  return `The ${connector} system answered HTTP ${status}${note}`;
}

/** Retry-After is seconds or a date. */
function delayOf(header: string): number | undefined {
  const ms = /^\d{1,9}(\.\d+)?$/.test(header)
    ? Number(header) * 1000
    : Date.parse(header) - Date.now();
  return ms > 0 ? Math.ceil(ms) : undefined;
}
