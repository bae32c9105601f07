/** Waits that double from `firstMs` up to `maxMs`, or that follow a list whose last entry repeats. */
export type Backoff = ({ firstMs: number; maxMs: number } | { stepsMs: number[] }) & {
  /** Up to this share is added at random, so that those who failed together come back apart. */
  jitter?: number;
};

/** The wait before the next try, when `retries` have been made since the first one. */
export function backoffMs(rule: Backoff, retries: number): number {
  const ms =
    'stepsMs' in rule
      ? (rule.stepsMs[retries] ?? rule.stepsMs.at(-1) ?? 0)
      : Math.min(rule.firstMs * 2 ** retries, rule.maxMs);
  return ms * (1 + (rule.jitter ?? 0) * Math.random());
}

/** Tries until the work succeeds, or fails with an error that `mayRetry` turns down. */
export async function retrying<T>(
  rule: Backoff,
  mayRetry: (error: unknown) => boolean,
  work: () => Promise<T>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await work();
    } catch (error) {
      if (!mayRetry(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, backoffMs(rule, retries)));
    }
  }
}

/** The wait in milliseconds that a `Retry-After` header asks for, in seconds or as a date. */
export function readRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const isSeconds = /^\d{1,9}(\.\d+)?$/.test(header);
  const ms = isSeconds ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(Math.ceil(ms), 0);
}
