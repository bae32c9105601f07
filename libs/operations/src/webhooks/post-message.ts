import type { WebhookConfig } from '@bx/config';
import { rootMessageOf } from '@bx/contract';
import { type Dispatcher, request } from 'undici';
import type { Message } from '../tables/outbox.js';
import { signedHeaders } from './signature.js';

/** One attempt. Returns what went wrong, if anything. A redirect is a failure, never followed. */
export async function postMessage(
  dispatcher: Dispatcher,
  { url, secret, timeoutMs }: WebhookConfig,
  tenant: string,
  { id, type, data, createdAt }: Message,
): Promise<string | undefined> {
  const body = JSON.stringify({ type, timestamp: createdAt, data: { tenant, ...data } });
  const signature = signedHeaders(secret, { id, body }, new Date());
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...signature },
      body,
      dispatcher,
      signal,
    });
    // The status is the answer. The body is read only to free the connection.
    await response.body.dump().catch(() => undefined);
    return response.statusCode < 300 ? undefined : `HTTP ${response.statusCode}`;
  } catch (error) {
    return signal.aborted ? `no answer within ${timeoutMs} ms` : rootMessageOf(error);
  }
}
