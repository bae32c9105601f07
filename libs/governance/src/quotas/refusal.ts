import type { TenantConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Metrics } from '@bx/runtime';

export type Quota = keyof TenantConfig['quotas'];

/** Counts the refusal. `retryAfter` is in seconds. */
export function refusal(
  metrics: Metrics,
  tenant: string,
  quota: Quota | 'capacity',
  { message, retryAfter }: { message: string; retryAfter: number },
): BxError {
  metrics.refusals.inc({ tenant, quota });
  return new BxError(quota === 'capacity' ? 'over_capacity' : 'quota_exceeded', message, {
    details: { retryAfter: Math.max(1, Math.ceil(retryAfter)) },
  });
}
