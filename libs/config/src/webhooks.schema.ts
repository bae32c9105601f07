import { z } from 'zod';
import { httpUrl, whole } from './scalars.schema.js';

const EVENTS = ['approval.needed', 'input.needed', 'run.ended', 'schedule.paused'] as const;

const secret = z
  .string()
  .trim()
  .regex(
    /^whsec_[A-Za-z0-9+/]{32,86}={0,2}$/,
    'must be whsec_ and then 24 to 64 random bytes in base64, as from `openssl rand -base64 32`',
  )
  .describe('`whsec_`, then 24 to 64 random bytes in base64');

const webhookSchema = z.strictObject({
  url: httpUrl.describe('Identifies the receiver. Changing it drops undelivered messages'),
  secret,
  events: z
    .array(z.enum(EVENTS))
    .min(1, 'must name at least one event')
    .default([...EVENTS])
    .describe('What it is told of'),
  timeoutMs: whole(100, 60_000).default(15_000).describe('For each attempt'),
});
export type WebhookConfig = z.infer<typeof webhookSchema>;

export const webhooksSchema = z
  .preprocess((value) => value ?? [], z.array(webhookSchema))
  .refine(
    (webhooks) => new Set(webhooks.map(({ url }) => url)).size === webhooks.length,
    'must have different addresses',
  )
  .default([]);
