import { type AuditRecord, type Json, type JsonObject, WITHHELD } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { journalledAmong } from '../tables/sources.js';
import type { Clearance } from './clearance.js';
import type { Reason } from './lens.js';
import { ofFailure, type Sighting } from './sightings.js';
import { bareCode, notice } from './withhold.js';

/** The journal may lack what these hold: a read for a preview, or a call that a crash cut off. */
const OF_CALLS = ['call', 'call.chunk'];
/** These can hold a write's record, or what an approver said of it. */
const OF_RECORDS = /^approval\./;

interface CallPayload {
  arguments?: JsonObject;
  result?: Json;
  rows?: Json[];
  error?: { code: string; message: string };
}

/** Audit records as one auditor may see them: all of them, but not every payload. */
export async function auditRecordsFor(
  sql: Sql,
  clearance: Clearance,
  records: AuditRecord[],
): Promise<AuditRecord[]> {
  if (clearance.isTotal) return records;
  const callIds = records.flatMap(({ callId }) => callId ?? []);
  const journalled = await journalledAmong(sql, callIds);

  const reasonFor = async (record: AuditRecord): Promise<Reason | undefined> => {
    const { kind, sessionId, callId = '' } = record;
    if (!sessionId || record.payload === null || record.erased) return undefined;
    const verdict = await clearance.verdictOn({ sessionId });
    const reason = OF_RECORDS.test(kind) ? verdict.records : verdict.content;
    const isUnjudged = OF_CALLS.includes(kind) && !journalled.has(callId);
    if (reason || !isUnjudged) return reason;
    return clearance.reasonAgainstData({ sessionId }, sightingsInRecord(record));
  };

  const shown: AuditRecord[] = [];
  for (const record of records) {
    const reason = await reasonFor(record);
    shown.push(reason ? withoutPayload(record, reason) : record);
  }
  return shown;
}

/** A call that names no operation is recorded under whatever text the code chose. */
export function bareOperation<T extends string | undefined>(
  operation: T,
  code: unknown,
): T | string {
  return code === 'unknown_operation' ? WITHHELD : operation;
}

function sightingsInRecord({ operation, payload = {} }: AuditRecord): Sighting[] {
  const { arguments: args, result, rows, error } = payload as CallPayload;
  if (error) return ofFailure({ operation, args }, error);
  const value = result ?? rows ?? null;
  return [{ kind: 'read', operation, args, value, path: Array.isArray(value) ? null : [] }];
}

function withoutPayload({ payload, ...record }: AuditRecord, reason: Reason): AuditRecord {
  const { code } = record.detail;
  return {
    ...record,
    operation: bareOperation(record.operation, code),
    detail: typeof code === 'string' ? { ...record.detail, code: bareCode(code) } : record.detail,
    withheld: notice(reason, ['payload']),
  };
}
