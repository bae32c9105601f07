import { z } from 'zod';
import { DAY_MS, decimal, duration, flag, whole } from './scalars.schema.js';

const rateLimit = z.strictObject({
  requests: whole(1, 1_000_000),
  per: duration.refine((ms) => ms >= 1 && ms <= DAY_MS, 'must be from 1ms to 1d'),
});

/** What keeps code from harming the system behind a connector of any kind. */
export const protectionSettings = {
  enabled: flag.default(true),
  timeoutMs: whole(100, 300_000).default(30_000),
  rateLimit: z.preprocess((value) => [value ?? []].flat(), z.array(rateLimit)).default([]),
  maxConcurrent: whole(1, 10_000).optional(),
  /** How long a request may wait for its turn. */
  maxWaitMs: whole(0, 600_000).default(30_000),
  /** For reads only. */
  retries: whole(0, 10).default(2),
  maxRequestMb: decimal(0.001, 256).default(16),
  maxResponseMb: decimal(0.001, 256).default(32),
};
export type ProtectionSettings = z.infer<z.ZodObject<typeof protectionSettings>>;
