import { BxError } from '@bx/contract';

const FIRST_PAUSE_MS = 200;
const MAX_BACKOFF_MS = 5000;

/** A server that asks for more patience than this is reported, not waited for. */
const MAX_RETRY_AFTER_MS = 30_000;

const PASSING_STATUSES = new Set([429, 502, 503, 504]);

/** How long to wait before trying again, or nothing if that would not help. */
export function pauseAfter(error: unknown, failures: number): number | undefined {
  if (!(error instanceof BxError)) return undefined;
  const { status, retryAfterMs } = error.details as { status?: number; retryAfterMs?: number };
  const mayPass = status ? PASSING_STATUSES.has(status) : error.code === 'server_unavailable';
  if (!mayPass) return undefined;
  if (retryAfterMs !== undefined)
    return retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : retryAfterMs;

  // The random part keeps clients that failed together from coming back together.
  return Math.min(FIRST_PAUSE_MS * 2 ** failures, MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);
}

/** `Retry-After` is a number of seconds or a date. */
export function readRetryAfter(header: string | null): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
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
