import { backoffMs, BxError } from '../../contract/src/basics.js';

const BACKOFF = { firstMs: 100, maxMs: 2500, jitter: 1 };

/** A server that asks for more patience than this is reported, not waited for. */
const MAX_RETRY_AFTER_MS = 30_000;

const PASSING_STATUSES = new Set([429, 502, 503, 504]);

/** How long to wait before trying again, or nothing if that would not help. */
export function pauseAfter(error: unknown, failures: number): number | undefined {
  if (!(error instanceof BxError)) return undefined;
  const { status, retryAfterMs } = error.details as { status?: number; retryAfterMs?: number };
  const mayPass = status ? PASSING_STATUSES.has(status) : error.code === 'server_unavailable';
  if (!mayPass) return undefined;
  if (retryAfterMs === undefined) return backoffMs(BACKOFF, failures);
  return retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : retryAfterMs;
}

/** Ends early, without an error, if the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function newIdempotencyKey(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}
