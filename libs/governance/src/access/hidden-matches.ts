import { normalizeId } from '@bx/audit';
import type { AuditFilter, AuditRecord } from '@bx/contract';
import type { Clearance } from '../clearance/clearance.js';

/** A match on a value that is hidden from the auditor would confirm a guess at it. */
export async function withoutHiddenMatches(
  clearance: Clearance,
  { businessId = '' }: AuditFilter,
  records: AuditRecord[],
): Promise<AuditRecord[]> {
  const id = normalizeId(businessId);
  if (!id) return records;
  const isIt = (text: string): boolean => normalizeId(text) === id;
  const kept: AuditRecord[] = [];
  for (const record of records) {
    const { sessionId } = record;
    if (!sessionId || !(await clearance.hidesValue({ sessionId }, id, isIt))) kept.push(record);
  }
  return kept;
}
