import type { Metrics } from '@bx/metrics';
import type { cellClaims } from '@bx/store';
import { inSpan, openSpan } from '@bx/tracing';

/** Records how long a claimed cell was queued, and traces its attempt. */
export function observeCell<T>(
  metrics: Metrics,
  tenant: string,
  cell: cellClaims.ClaimedCell,
  attempt: () => Promise<T>,
): Promise<T> {
  const parent = cell.traceparent;
  const attributes = {
    'bx.tenant': tenant,
    'bx.session.id': cell.sessionId,
    'bx.cell.id': cell.id,
    'bx.cell.language': cell.language,
    'bx.cell.attempt': cell.attempt,
  };
  // A later attempt has waited for a person or an outage, not for a worker.
  if (cell.attempt === 1) {
    metrics.queueSeconds.observe(cell.ageMs / 1000);
    openSpan('queue', { parent, attributes, startedAt: new Date(Date.now() - cell.ageMs) })?.end();
  }
  return inSpan('cell', { parent, attributes, kind: 'consumer' }, attempt);
}
