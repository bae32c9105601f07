import { normalizeId } from '@bx/audit';
import type { AuditFilter, AuditRecord } from '@bx/contract';
import type { Clearance } from '../clearance/clearance.js';

const AROUND_IDS = /[^\p{L}\p{N}_.:#@-]+/u;

/** A match on a value that is hidden from the auditor would confirm a guess at it. */
export async function withoutHiddenMatches(
  clearance: Clearance,
  { businessId = '' }: AuditFilter,
  records: AuditRecord[],
): Promise<AuditRecord[]> {
  const id = normalizeId(businessId);
  if (!id) return records;
  const isIt = (text: string): boolean => namesId(normalizeId(text), id);
  const kept: AuditRecord[] = [];
  for (const record of records) {
    const { sessionId } = record;
    if (!sessionId || !(await clearance.hidesValue({ sessionId }, id, isIt))) kept.push(record);
  }
  return kept;
}

/** The index also takes an id out of a link or a filter, and reads 7.0 as 7. */
export function namesId(text: string, id: string): boolean {
  if (!text.includes(id)) return false;
  return [text, text.replace(/(\.0+)?(e0)?$/, ''), ...text.split(AROUND_IDS)].includes(id);
}
