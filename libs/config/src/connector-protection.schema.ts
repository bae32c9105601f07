import { z } from 'zod';
import { DAY_MS, decimal, duration, flag, whole } from './scalars.schema.js';

const rateLimit = z.strictObject({
  requests: whole(1, 1_000_000).describe('No window of length `per` admits more'),
  per: duration
    .refine((ms) => ms >= 1 && ms <= DAY_MS, 'must be from 1ms to 1d')
    .describe('From `1ms` to `1d`'),
});

/** What keeps code from harming the system behind a connector of any kind. */
export const protectionSettings = {
  enabled: flag
    .default(true)
    .describe('With `false` it is not loaded, and the API cannot turn it on'),
  timeoutMs: whole(100, 300_000)
    .default(30_000)
    .describe('For one page, tool call or query, once it has its turn'),
  rateLimit: z
    .preprocess((value) => [value ?? []].flat(), z.array(rateLimit))
    .default([])
    .describe('One limit or a list of them, for all proxies together'),
  maxConcurrent: whole(1, 10_000)
    .optional()
    .describe(
      "Requests at once, for all proxies together. By default any number, or 10 for SQL. A dead proxy's share is freed within 10 s",
    ),
  maxWaitMs: whole(0, 600_000)
    .default(30_000)
    .describe('A request whose turn would come later fails with `rate_limited`, unsent'),
  retries: whole(0, 10)
    .default(2)
    .describe(
      'For reads, after a lost connection, 408, 429, 502, 503 or 504. Not after a timeout, which would add to the load',
    ),
  maxRequestMb: decimal(0.001, 256)
    .default(16)
    .describe('A larger request fails with `too_large`, unsent'),
  maxResponseMb: decimal(0.001, 256)
    .default(32)
    .describe('A larger response fails with `too_large`'),
};
export type ProtectionSettings = z.infer<z.ZodObject<typeof protectionSettings>>;
