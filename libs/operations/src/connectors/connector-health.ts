import { latestCalls, latestFailures } from '@bx/audit';
import type { AuditRecord, ConnectorHealth } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Sql } from '@bx/runtime';

const MAX_CALLS = 100;
const MAX_ERRORS = 10;

/** Any other failure is bx's own refusal, and says nothing of the system. */
const OF_SYSTEM = ['upstream_error', 'rate_limited', 'in_doubt'];

/** How a system has answered lately. It reads no payloads, so it gives out no business data. */
export async function healthOf(sql: Sql, offered: Operation[]): Promise<ConnectorHealth> {
  const operations = offered.map(({ name }) => name);
  const [latest, failures] = await Promise.all([
    latestCalls(sql, operations, MAX_CALLS),
    latestFailures(sql, { operations, codes: OF_SYSTEM }, MAX_ERRORS),
  ]);
  const writes = new Set(
    offered.filter(({ effect }) => effect === 'write').map(({ name }) => name),
  );
  const isRead = ({ operation = '' }: AuditRecord): boolean => !writes.has(operation);
  // A rehearsal's reads reach the system, and its writes do not.
  const answered = latest.filter(
    (call) => !call.detail.code && (call.outcome === 'ok' || isRead(call)),
  );
  const failed = latest.filter(({ detail }) => OF_SYSTEM.includes(detail.code as string));
  // A write's duration includes its wait for approval.
  const reads = answered.filter(isRead);
  const durations = reads.map(({ detail }) => detail.durationMs as number).sort((a, b) => a - b);
  const last = latest.find((call) => answered.includes(call) || failed.includes(call));

  return {
    state: last ? (isOutage(last) ? 'failing' : 'answering') : 'unused',
    calls: answered.length + failed.length,
    failures: failed.length,
    medianMs: durations[Math.floor((durations.length - 1) / 2)],
    lastSuccessAt: answered[0]?.at,
    errors: failures.map(({ seq, at, subject, operation = '', detail }) => ({
      ...{ seq, at, subject, operation },
      code: detail.code as string,
      status: typeof detail.status === 'number' ? detail.status : undefined,
    })),
  };
}

/** A system that refuses one request, as for a missing record, is working. */
function isOutage({ detail: { code, status } }: AuditRecord): boolean {
  if (!code) return false;
  return typeof status !== 'number' || status >= 500 || [401, 408, 429].includes(status);
}
