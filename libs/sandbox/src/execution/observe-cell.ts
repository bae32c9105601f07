import type { cellClaims } from '@bx/journal';
import { failSpan, inSpan, type Metrics, openSpan } from '@bx/runtime';

/** Code may raise an error with any code that it likes, so a trace names only these. */
const PLATFORM_CODES =
  /^(syntax_error|scan_rejected|timeout|out_of_memory|call_limit|replay_diverged|cancelled|worker_lost|internal|(audit|proxy|sandbox)_unavailable)$/;

export function noteCellFailure(code: string): void {
  failSpan(PLATFORM_CODES.test(code) ? code : 'runtime_error');
}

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
