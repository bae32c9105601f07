import { createHmac } from 'node:crypto';

/** The headers of Standard Webhooks 1.0.0, with its symmetric signature. */
export function signedHeaders(
  secret: string,
  { id, body }: { id: string; body: string },
  sentAt: Date,
): Record<string, string> {
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  const seconds = String(Math.floor(sentAt.getTime() / 1000));
  const digest = createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': seconds, 'webhook-signature': `v1,${digest}` };
}
